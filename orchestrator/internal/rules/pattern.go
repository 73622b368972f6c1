package rules

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"cuemux/orchestrator/internal/shellcmd"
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
	c := command{program: shellcmd.ProgramName(words[0]), args: words[1:], written: strings.Join(words, " ")}
	c.text = c.program + c.written[len(words[0]):]
	return c
}

// pattern is a compiled rule.
type pattern struct {
	rule   Rule
	regexp *regexp2.Regexp
	// glob is the rule with single spaces and no quotes. The rest are its words.
	glob, program   string
	flags, operands []string
	// compound is set for a rule such as `curl * | sh`, which no simple command
	// matches. It is the glob for a whole script.
	compound string
}

var withoutQuotes = strings.NewReplacer(`"`, "", `'`, "")

func compile(rule Rule) (p pattern, err error) {
	p.rule = rule
	if rule.Decision != Ask && rule.Decision != Deny {
		return p, errors.New("it is neither ask nor deny")
	}
	if rule.Regexp != "" {
		// Gemini's expressions are JavaScript's, which can look ahead.
		expression := rule.Regexp
		if !rule.InJSON {
			expression = "^(?:" + expression + ")"
		}
		if p.regexp, err = regexp2.Compile(expression, regexp2.ECMAScript); err == nil {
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
	if strings.ContainsAny(p.glob, "|;&<>") || strings.Contains(words[0], "=") {
		p.compound = "* " + spreadOperators(p.glob) + " *"
	}
	for _, word := range words[1:] {
		if shellcmd.IsFlag(word) {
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
		text := c.text
		if p.rule.InJSON {
			text = `{"command":` + strconv.Quote(text) + "}"
		}
		matched, err := p.regexp.MatchString(text)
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
	switch {
	case !matches(p.program, c.program):
		return Pass
	case p.matchesArguments(c):
		return p.rule.Decision
	case p.mayMatchSubcommand(c):
		return Ask
	}
	return Pass
}

// mayMatchSubcommand reports whether a command's subcommand is not known, and
// would match if it were the rule's: `git $VERB` and `git push *`.
func (p *pattern) mayMatchSubcommand(c command) bool {
	if len(p.operands) == 0 {
		return false
	}
	subcommand := strings.TrimSuffix(p.operands[0], "*")
	for i, arg := range c.args {
		if shellcmd.IsFlag(arg) || i > 0 && shellcmd.MayTakeValue(p.program, c.args[i-1]) {
			continue
		}
		// A function's own arguments are checked where it is called.
		isUnknown := strings.HasPrefix(arg, "$") && strings.Trim(arg, "$@*0123456789") != ""
		if subcommand == "" || !isLetters(subcommand) || !isUnknown {
			return false
		}
		c.args = slices.Concat(c.args[:i], []string{subcommand}, c.args[i+1:])
		return p.matchesArguments(c)
	}
	return false
}

// decideWhole compares a compound rule with a script's text, from any word on.
func (p *pattern) decideWhole(spreadText func() string) Decision {
	return p.decisionIf(p.compound != "" && matchesLine(p.compound, spreadText()))
}

var aroundOperators = strings.NewReplacer("|", " | ", ";", " ; ", "&", " & ", "<", " < ", ">", " > ", "(", " ( ", ")", " ) ", "`", " ` ")

// spreadOperators makes "a|b" and "a  | 'b'" the same text.
func spreadOperators(text string) string {
	return strings.Join(strings.Fields(aroundOperators.Replace(withoutQuotes.Replace(text))), " ")
}

func (p *pattern) decisionIf(matched bool) Decision {
	if matched {
		return p.rule.Decision
	}
	return Pass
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
