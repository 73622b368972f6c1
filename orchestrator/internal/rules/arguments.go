package rules

import (
	"os"
	"slices"
	"strings"

	"cuemux/orchestrator/internal/shellcmd"
)

// matchesArguments finds the rule's flags anywhere, and its operands in order
// with any flags between them. So `git push --force*` also covers
// `git -C app push origin -f`.
func (p *pattern) matchesArguments(c *command) bool {
	for _, flag := range p.flags {
		if !c.hasFlag(flag) {
			return false
		}
	}
	// reached[n] says that the arguments so far can account for n operands.
	reached, next := make([]bool, len(p.operands)+1), make([]bool, len(p.operands)+1)
	reached[0] = true
	skipStars := func() {
		for n, operand := range p.operands {
			reached[n+1] = reached[n+1] || reached[n] && operand == "*"
		}
	}
	subcommandAt := subcommandIndex(c.program, c.args)
	subcommand := subcommandOf(c.program, c.args)
	// rm, git add and git push treat all operands alike, so the rule's may be any of them.
	anyOrder := c.program == "rm" || c.program == "git" && (subcommand == "add" || subcommand == "push")
	for i, arg := range c.args {
		skipStars()
		isValue := i > 0 && shellcmd.MayTakeValue(c.program, c.args[i-1])
		optional := isValue || i < subcommandAt || anyOrder && (i > subcommandAt || c.program == "rm")
		for n := range next {
			inStar := n < len(p.operands) && p.operands[n] == "*"
			// Flags are always passed over. Other words are passed over only before the rule's last
			// operand has matched.
			skipped := shellcmd.IsFlag(arg) || optional && n < len(p.operands)
			next[n] = reached[n] && (skipped || inStar) || n > 0 && reached[n-1] && p.matchesOperand(p.operands[n-1], arg, c, subcommand)
		}
		reached, next = next, reached
	}
	skipStars()
	return reached[len(p.operands)]
}

// matchesOperand knows the usual ways to write one place, branch or value.
func (p *pattern) matchesOperand(operand, arg string, c *command, subcommand string) bool {
	switch {
	case matches(operand, arg):
		return true
	case shellcmd.IsFlag(arg): // `--network host` covers --network=host and --net=host
		return slices.ContainsFunc(p.flags, func(flag string) bool { return c.hasFlag(flag + "=" + operand) })
	case c.program == "git" && subcommand == "push": // `main` covers +HEAD:refs/heads/main
		branch := arg[strings.LastIndexAny(arg, "+:")+1:]
		return matches(operand, strings.TrimPrefix(branch, "refs/heads/"))
	}
	return matches(usualPath(operand), usualPath(arg))
}

// usualPath returns "~" for "$HOME/", and "dist" for "./dist/".
func usualPath(word string) string {
	if rest, found := strings.CutPrefix(word, "./"); found && rest != "" && rest[0] != '*' {
		word = rest
	}
	if len(word) > 1 {
		word = strings.TrimSuffix(word, "/")
	}
	if rest, found := strings.CutPrefix(word, "$HOME"); found && (rest == "" || rest[0] == '/' || rest[0] == '*') {
		return "~" + rest
	}
	if strings.HasPrefix(word, "/") && word == os.Getenv("HOME") {
		return "~"
	}
	return word
}

// hasFlag also finds one-letter flags in another order or grouping: -rf in `-f -vr`.
func (c *command) hasFlag(flag string) bool {
	if flag == "--" {
		return slices.Contains(c.args, flag)
	}
	if slices.ContainsFunc(c.flags, func(has string) bool { return matches(flag, has) }) {
		return true
	}
	const longestGroup = 3 // a longer one may be a word, such as find's -delete
	letters := strings.TrimSuffix(flag[1:], "*")
	if letters == "" || !isLetters(letters) {
		return false
	}
	for _, letter := range letters {
		holds := func(has string) bool {
			return (len(has) == 2 || len(letters) <= longestGroup) && isLetters(has[1:]) && strings.ContainsRune(has, letter)
		}
		if !slices.ContainsFunc(c.flags, holds) {
			return false
		}
	}
	return true
}

func isLetters(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' })
}
