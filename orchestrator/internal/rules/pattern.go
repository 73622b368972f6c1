package rules

import (
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// command is a simple command, without quotes or redirections.
type command struct {
	// program is the base name of the first word.
	program string
	args    []string
	// written joins the words as they are, and text has program as the first.
	written, text string
}

func newCommand(words []string) command {
	c := command{program: programName(words[0]), args: words[1:], written: strings.Join(words, " ")}
	c.text = c.program + c.written[len(words[0]):]
	return c
}

// programName returns "git" for "/usr/bin/git" and for zsh's "=git".
func programName(word string) string { return path.Base(strings.TrimPrefix(word, "=")) }

// pattern is a compiled rule.
type pattern struct {
	rule   Rule
	regexp *regexp2.Regexp
	// glob is the rule with single spaces and no quotes. The rest are its words.
	glob, program   string
	flags, operands []string
	// compound marks a rule such as `curl * | sh`, which no simple command matches.
	compound bool
}

var withoutQuotes = strings.NewReplacer(`"`, "", `'`, "")

func compile(rule Rule) (p pattern, err error) {
	p.rule = rule
	if rule.Decision != Ask && rule.Decision != Deny {
		return p, errors.New("it is neither ask nor deny")
	}
	if rule.Regexp != "" {
		// Gemini's expressions are JavaScript's, which can look ahead.
		if p.regexp, err = regexp2.Compile("^(?:"+rule.Regexp+")", regexp2.ECMAScript); err == nil {
			p.regexp.MatchTimeout = time.Second
		}
		return p, err
	}
	words := strings.Fields(withoutQuotes.Replace(rule.Glob))
	if len(words) == 0 {
		return p, errors.New("it is empty")
	}
	p.program = words[0]
	if base := path.Base(p.program); !strings.HasPrefix(base, "*") { // scripts/* is not every program
		p.program = base
	}
	p.glob = strings.Join(append([]string{p.program}, words[1:]...), " ")
	p.compound = strings.ContainsAny(p.glob, "|;&<>") || strings.Contains(words[0], "=")
	for _, word := range words[1:] {
		if isFlag(word) {
			p.flags = append(p.flags, word)
		} else {
			p.operands = append(p.operands, word)
		}
	}
	if strings.HasSuffix(p.glob, "*") && words[len(words)-1] != "*" {
		p.operands = append(p.operands, "*")
	}
	return p, nil
}

// decide returns the rule's decision if it matches the command.
func (p *pattern) decide(c command) Decision {
	if p.regexp != nil {
		matched, err := p.regexp.MatchString(c.text)
		if err != nil { // it timed out
			return Ask
		}
		return p.decisionIf(matched)
	}
	if matchesLine(p.glob, c.text) || matchesLine(p.glob, strings.TrimPrefix(c.written, "./")) {
		return p.rule.Decision
	}
	if strings.HasPrefix(c.program, "$") {
		// The program is not known. If the arguments fit the rule, a person can tell.
		namesArguments := len(p.flags) > 0 || len(p.operands) > 0 && p.operands[0] != "*"
		if namesArguments && p.matchesArguments(c) {
			return Ask
		}
		return Pass
	}
	return p.decisionIf(matches(p.program, c.program) && p.matchesArguments(c))
}

// decideWhole compares a compound rule with a script's text, from any word on.
func (p *pattern) decideWhole(text string) Decision {
	if !p.compound {
		return Pass
	}
	return p.decisionIf(matchesLine("* "+p.glob+" *", " "+strings.Join(strings.Fields(withoutQuotes.Replace(text)), " ")))
}

func (p *pattern) decisionIf(matched bool) Decision {
	if matched {
		return p.rule.Decision
	}
	return Pass
}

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

// matchesLine is matches, except that a final " *" also stands for nothing.
func matchesLine(glob, line string) bool {
	bare, open := strings.CutSuffix(glob, " *")
	return matches(glob, line) || open && matches(bare, line)
}

// matches reports whether text fits a glob whose only wildcard is *.
func matches(glob, text string) bool {
	literal, glob, starred := strings.Cut(glob, "*")
	text, found := strings.CutPrefix(text, literal)
	if !starred {
		return found && text == ""
	}
	for found {
		if literal, glob, starred = strings.Cut(glob, "*"); !starred {
			return strings.HasSuffix(text, literal)
		}
		_, text, found = strings.Cut(text, literal)
	}
	return false
}
