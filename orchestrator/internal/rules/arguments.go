package rules

import (
	"slices"
	"strings"

	"cuemux/orchestrator/internal/shellcmd"
)

// matchesArguments finds the rule's flags anywhere, and its operands in order
// with any flags between them. So `git push --force*` also covers
// `git -C app push origin --force`.
func (p *pattern) matchesArguments(c command) bool {
	for _, flag := range p.flags {
		if !hasFlag(c.args, flag) {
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
	for i, arg := range c.args {
		skipStars()
		optional := shellcmd.IsFlag(arg) || i > 0 && shellcmd.MayTakeValue(p.program, c.args[i-1])
		for n := range next {
			inStar := n < len(p.operands) && p.operands[n] == "*"
			// A word after the last operand is an operand too, unless it is a flag.
			skipped := shellcmd.IsFlag(arg) || optional && n < len(p.operands)
			next[n] = reached[n] && (skipped || inStar) || n > 0 && reached[n-1] && matches(p.operands[n-1], arg)
		}
		reached, next = next, reached
	}
	skipStars()
	return reached[len(p.operands)]
}

// hasFlag also finds one-letter flags in another order or grouping: -rf in `-f -vr`.
func hasFlag(args []string, flag string) bool {
	if slices.ContainsFunc(args, func(arg string) bool { return matches(flag, arg) }) {
		return true
	}
	const longestGroup = 3 // a longer one is a word, such as find's -delete
	letters := strings.TrimSuffix(flag[1:], "*")
	if letters == "" || len(letters) > longestGroup || !isLetters(letters) {
		return false
	}
	for _, letter := range letters {
		if !slices.ContainsFunc(args, func(arg string) bool {
			return shellcmd.IsFlag(arg) && isLetters(arg[1:]) && strings.ContainsRune(arg, letter)
		}) {
			return false
		}
	}
	return true
}

func isLetters(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' })
}
