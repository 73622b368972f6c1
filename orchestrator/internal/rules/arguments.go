package rules

import (
	"slices"
	"strings"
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
		optional := isFlag(arg) || i > 0 && mayTakeValue(p.program, c.args[i-1])
		for n := range next {
			inStar := n < len(p.operands) && p.operands[n] == "*"
			// A word after the last operand is an operand too, unless it is a flag.
			skipped := isFlag(arg) || optional && n < len(p.operands)
			next[n] = reached[n] && (skipped || inStar) || n > 0 && reached[n-1] && matches(p.operands[n-1], arg)
		}
		reached, next = next, reached
	}
	skipStars()
	return reached[len(p.operands)]
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// mayTakeValue reports whether the word after this one may be its value. Git's
// are listed, or `git --no-pager stash push` would count as `git push`.
func mayTakeValue(program, word string) bool {
	if program == "git" {
		return slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}, word)
	}
	return isFlag(word) && !strings.Contains(word, "=")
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
		if !slices.ContainsFunc(args, func(arg string) bool { return isFlag(arg) && isLetters(arg[1:]) && strings.ContainsRune(arg, letter) }) {
			return false
		}
	}
	return true
}

func isLetters(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' })
}
