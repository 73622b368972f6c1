package checkpoint

import (
	"path"
	"slices"
	"strings"
)

const (
	// cacheFolders are written as a side effect, by interpreters, linters and build tools.
	cacheFolders = "__pycache__/\n.mypy_cache/\n.pytest_cache/\n.ruff_cache/\n.gradle/\n"
	// generated is ignored everywhere, so that a folder outside git gets the same treatment.
	generated = cacheFolders + "node_modules/\n.venv/\nvenv/\n.tox/\n.next/\n"
)

// ignoreRule is one line of a .gitignore. Being ignored only lowers the size up
// to which something is covered, so git's rarer sources of rules are not read.
type ignoreRule struct {
	// base is the folder of the rule's .gitignore. parts has a pattern for each name in the path.
	// A rule that is not anchored has one, which matches the last name.
	base  Path
	parts []string
	// above is the path from the .gitignore's folder down to the root, if that file is above the
	// root.
	above                          string
	anchored, negated, foldersOnly bool
}

// ignoreRules are in order of rising precedence.
type ignoreRules []ignoreRule

// inheritedRules returns the rules that apply at root, which may be a subfolder of a checkout.
func inheritedRules(root string) ignoreRules {
	rules := ignoreRules{}.with(top, generated)
	checkout := checkoutOf(root)
	for dir := checkout; dir != "" && dir != root && !holdsHome(checkout); {
		first, rest := len(rules), root[len(dir)+1:]
		rules = rules.with(top, readSmall(dir+"/.gitignore"))
		for i := first; i < len(rules); i++ {
			rules[i].above = rest + "/"
		}
		next, _, _ := strings.Cut(rest, "/")
		dir += "/" + next
	}
	return rules
}

// with returns the rules and those of one more file.
func (rules ignoreRules) with(base Path, text string) ignoreRules {
	rules = slices.Clip(rules)
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " ")
		}
		if line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{base: base}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.foldersOnly = strings.CutSuffix(line, "/")
		rule.anchored = strings.Contains(line, "/")
		rule.parts = strings.Split(strings.ReplaceAll(strings.TrimPrefix(line, "/"), "[!", "[^"), "/")
		rules = append(rules, rule)
	}
	return rules
}

func (rules ignoreRules) match(folder Path, name string, isFolder bool) bool {
	for _, rule := range slices.Backward(rules) {
		if (isFolder || !rule.foldersOnly) && rule.match(folder, name) {
			return !rule.negated
		}
	}
	return false
}

func (rule ignoreRule) match(folder Path, name string) bool {
	if !matchName(rule.parts[len(rule.parts)-1], name) {
		return false
	}
	if !rule.anchored {
		return true
	}
	below := string(folder.join(name))
	if rule.base != top {
		below = below[len(rule.base)+1:]
	}
	return matchParts(rule.parts, strings.Split(rule.above+below, "/"))
}

func matchName(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched || pattern == name
}

// matchParts matches a path name by name. "**" stands for any number of names,
// and at the end for at least one.
func matchParts(patterns, names []string) bool {
	// reached[i] says that the patterns so far match names[:i].
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for p, pattern := range patterns {
		if pattern != "**" || p == len(patterns)-1 {
			for i := len(names); i > 0; i-- {
				reached[i] = reached[i-1] && matchName(pattern, names[i-1])
			}
			reached[0] = false
		}
		for i := 1; pattern == "**" && i <= len(names); i++ {
			reached[i] = reached[i] || reached[i-1]
		}
	}
	return reached[len(names)]
}
