package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

func codexSources(user string, projects []string) []source {
	sources := []source{
		{"/etc/codex/requirements.toml", parseCodexRequirements},
		{"/etc/codex/rules/*.rules", parseCodex},
		{user + "/rules/*.rules", parseCodex},
	}
	for _, dir := range projects {
		sources = append(sources, source{dir + "/.codex/rules/*.rules", parseCodex})
	}
	return sources
}

var codexDecisions = map[string]Decision{"forbidden": Deny, "prompt": Ask}

// parseCodex evaluates a Starlark file of prefix_rule calls. Starlark can reach
// neither files nor programs.
func parseCodex(path string, text []byte) (list []Rule, err error) {
	prefixRule := func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		given := map[string]starlark.Value{}
		for i, name := range []string{"pattern", "decision"}[:min(2, len(args))] {
			given[name] = args[i]
		}
		for _, pair := range named {
			name, _ := starlark.AsString(pair[0])
			given[name] = pair[1]
		}
		decision, _ := starlark.AsString(given["decision"])
		var pattern [][]string
		for _, token := range elements(given["pattern"]) {
			var alternatives []string
			for _, alternative := range elements(token) {
				word, _ := starlark.AsString(alternative)
				alternatives = append(alternatives, word)
			}
			pattern = append(pattern, alternatives)
		}
		more, err := prefixRules(path, pattern, decision)
		list = append(list, more...)
		return starlark.None, err
	}
	ignore := func(_ *starlark.Thread, function *starlark.Builtin, _ starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		if slices.ContainsFunc(named, func(pair starlark.Tuple) bool { return pair[0] == starlark.String("pattern") }) {
			return nil, fmt.Errorf("%s is not known; a command's rule is prefix_rule", function.Name())
		}
		return starlark.None, nil
	}
	// Any other function, such as host_executable, says nothing about commands.
	known := starlark.StringDict{"prefix_rule": starlark.NewBuiltin("prefix_rule", prefixRule)}
	declare := func(name string) bool {
		if !known.Has(name) && !starlark.Universe.Has(name) {
			known[name] = starlark.NewBuiltin(name, ignore)
		}
		return known.Has(name)
	}
	_, program, err := starlark.SourceProgramOptions(&syntax.FileOptions{TopLevelControl: true, GlobalReassign: true}, path, text, declare)
	if err != nil {
		return nil, err
	}
	thread := &starlark.Thread{Print: func(*starlark.Thread, string) {}}
	thread.SetMaxExecutionSteps(1_000_000)
	_, err = program.Init(thread, known)
	return list, err
}

// elements returns a list's elements, or any other value alone.
func elements(value starlark.Value) (all []starlark.Value) {
	list, ok := value.(*starlark.List)
	if !ok {
		return []starlark.Value{value}
	}
	for element := range list.Elements() {
		all = append(all, element)
	}
	return all
}

func parseCodexRequirements(path string, text []byte) (list []Rule, err error) {
	var requirements struct {
		Rules struct {
			PrefixRules []struct {
				Decision string
				Pattern  []struct {
					Token string
					AnyOf []string `toml:"any_of"`
				}
			} `toml:"prefix_rules"`
		}
	}
	if err := decodeTOML(text, &requirements); err != nil {
		return nil, err
	}
	for _, rule := range requirements.Rules.PrefixRules {
		var pattern [][]string
		for _, token := range rule.Pattern {
			if token.Token != "" {
				token.AnyOf = []string{token.Token}
			}
			pattern = append(pattern, token.AnyOf)
		}
		more, err := prefixRules(path, pattern, rule.Decision)
		if err != nil {
			return nil, err
		}
		list = append(list, more...)
	}
	return list, nil
}

// prefixRules returns a rule for each prefix that a pattern's alternatives give.
func prefixRules(path string, pattern [][]string, decision string) (list []Rule, err error) {
	const mostPrefixes = 1000
	if decision == "" || decision == "allow" {
		return nil, nil
	}
	if codexDecisions[decision] == Pass {
		return nil, fmt.Errorf("%q is not a decision", decision)
	}
	prefixes := []string{""}
	for _, alternatives := range pattern {
		if len(prefixes)*len(alternatives) > mostPrefixes {
			return nil, errors.New("a pattern has more than 1000 combinations")
		}
		var longer []string
		for _, prefix := range prefixes {
			for _, word := range alternatives {
				longer = append(longer, prefix+word+" ")
			}
		}
		prefixes = longer
	}
	for _, prefix := range prefixes {
		if !coversEverything(prefix) {
			list = append(list, Rule{Decision: codexDecisions[decision], Text: strings.TrimSpace(prefix), File: path, Glob: prefix + "*"})
		}
	}
	return list, nil
}
