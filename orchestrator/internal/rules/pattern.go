package rules

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/prompts/lazy"
)

// pattern is a compiled rule.
type pattern struct {
	rule       Rule
	expression *expression
	files      *fileSet
	// written is the rule with single spaces, and glob the same without quotes.
	written, glob string
	// These are the glob's words, by their usual names.
	program         string
	flags, operands []string
	// compound is set for a rule such as `curl * | sh`, which no simple command
	// matches. It is the glob for a script's outline.
	compound string
}

var (
	withoutQuotes  = strings.NewReplacer(`"`, "", `'`, "")
	bracedVariable = lazy.Regexp(`\$\{(\w+)\}`)
)

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

func compile(rule Rule) (p pattern, err error) {
	p.rule = rule
	switch {
	case rule.Decision != Ask && rule.Decision != Deny:
		return p, errors.New("it is neither ask nor deny")
	case rule.Regexp != "":
		p.expression, err = compileExpression(rule.Regexp, rule.InJSON)
		return p, err
	case rule.Files != nil:
		p.files = compileFiles(*rule.Files)
		return p, nil
	}
	p.written = singleSpaced(rule.Glob)
	unquoted := withoutQuotes.Replace(rule.Glob)
	words := strings.Fields(bracedVariable().ReplaceAllString(unquoted, "$$$1"))
	if len(words) == 0 {
		return p, errors.New("it is empty")
	}
	if base := path.Base(words[0]); !strings.HasPrefix(base, "*") && !strings.HasPrefix(words[0], "*") { // scripts/* is not every program
		words[0] = base
	}
	p.glob = strings.Join(words, " ")
	if strings.ContainsAny(p.glob, "|;&<>") || strings.Contains(words[0], "=") {
		p.compound = "* " + strings.TrimSuffix(spreadOperators(unquoted), " *") + " *"
	}
	last := len(words) - 1
	endsInStar := strings.HasSuffix(p.glob, "*") && words[last] != "*"
	p.program, words = usualNames(words[0], words[1:])
	if endsInStar && last > 0 { // `npm i*` covers `npm install` as it is, but `npm rm*` does not cover `npm uninstall`
		stem := slices.Concat(words[:len(words)-1], []string{strings.TrimSuffix(words[len(words)-1], "*")})
		if _, usual := usualNames(p.program, stem); !slices.Equal(usual, stem) {
			words = usual
		}
	}
	for _, word := range words {
		if shellcmd.IsFlag(word) {
			p.flags = append(p.flags, word)
		} else {
			p.operands = append(p.operands, word)
		}
	}
	if endsInStar {
		p.operands = append(p.operands, "*")
	}
	return p, nil
}

// decide returns the rule's decision if it matches the command, and Ask if it may.
func (p *pattern) decide(c *command) Decision {
	decision := p.compare(c)
	if decision == Pass {
		return Pass
	}
	isSure := decision == p.rule.Decision && !c.guessed
	isExcepted := slices.ContainsFunc(p.rule.Unless, func(glob string) bool { return matchesLine(glob, c.written) || matchesLine(glob, c.bare) })
	switch {
	case isExcepted, p.rule.BuiltIn && (c.guessed || isUnknown(c.program)):
		return Pass
	case isSure:
		return decision
	}
	return Ask
}

func (p *pattern) compare(c *command) Decision {
	switch {
	case p.files != nil, c.guessed && strings.HasPrefix(p.glob, "*"): // a glob like that was already compared with the whole command
		return Pass
	case p.expression != nil:
		return cmp.Or(p.expression.decide(c.bare, p.rule.Decision), p.expression.decide(c.written, p.rule.Decision))
	case matchesLine(p.glob, c.bare), matchesLine(p.glob, strings.TrimPrefix(c.text, "./")), p.matchesAround(c):
		return p.rule.Decision
	case strings.HasPrefix(c.program, "$"):
		// The program is not known. If the arguments fit the rule, a person can tell.
		namesArguments := len(p.flags) > 0 || len(p.operands) > 0 && p.operands[0] != "*"
		if namesArguments && p.matchesArguments(withProgram(p.program, c.args)) {
			return Ask
		}
	case !matches(p.program, c.program):
	case p.matchesArguments(c):
		return p.rule.Decision
	case p.mayMatchSubcommand(c):
		return Ask
	}
	return Pass
}

func withProgram(program string, args []string) *command {
	return newCommand(slices.Concat([]string{program}, args))
}

// matchesAround lets a rule such as `*DROP TABLE*` see a command's variables and input. A rule with
// AsWritten is left out: it is matched against the source text, as its client matches it.
func (p *pattern) matchesAround(c *command) bool {
	if p.rule.AsWritten || !strings.HasPrefix(p.glob, "*") || p.glob == "*" {
		return false
	}
	return c.assigns != "" && matchesLine(p.glob, c.assigns+" "+c.text) || c.input != "" && matchesLine(p.glob, c.input)
}

// mayMatchSubcommand reports whether a command's subcommand is not known, and
// would match if it were the rule's: `git $VERB` and `git push *`. In
// `git $OPTIONS status` the subcommand is known.
func (p *pattern) mayMatchSubcommand(c *command) bool {
	if len(p.operands) == 0 {
		return false
	}
	subcommand, at := strings.TrimSuffix(p.operands[0], "*"), subcommandIndex(c.program, c.args)
	if subcommand == "" || !isLetters(subcommand) || at < len(c.args) && isSubcommand(c.program, c.args[at]) {
		return false
	}
	for i, arg := range c.args[:at] {
		// A function's own arguments are checked where it is called.
		isVariable := isUnknown(arg) && strings.Trim(arg, "$@*0123456789") != ""
		if isVariable && (i == 0 || !shellcmd.MayTakeValue(c.program, c.args[i-1])) {
			return p.matchesArguments(withProgram(c.program, slices.Concat(c.args[:i], []string{subcommand}, c.args[i+1:])))
		}
	}
	return false
}

// isSubcommand reports whether a word is a subcommand, and not an operand such as "origin".
func isSubcommand(program, word string) bool {
	const usual = " apply build check ci compose config describe diff exec fmt get images init inspect install lint list logs ls outdated plan ps pull run show start status test up version view "
	if program == "git" {
		return isGitCommand(word)
	}
	return strings.Contains(usual, " "+word+" ")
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
