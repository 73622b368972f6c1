package rules

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/prompts/lazy"
)

// input returns a statement's here-document, here-string or input file, else what it inherits.
func (s *scanner) input(statement *syntax.Stmt, inherited string) (text string) {
	for _, redirect := range statement.Redirs {
		switch {
		case redirect.Op == syntax.WordHdoc:
			text = s.text(redirect.Word)
		case redirect.Op == syntax.RdrIn:
			text = s.contents(s.text(redirect.Word))
		case redirect.Hdoc == nil:
		case redirect.Word.Lit() != s.text(redirect.Word): // its delimiter is quoted
			text = redirect.Hdoc.Lit()
		default:
			text = strings.Join(s.expand(redirect.Hdoc.Parts, doubleQuoted), " ")
		}
	}
	return cmp.Or(text, inherited)
}

// contents returns the text of a file that the script has written, or of <(command).
func (s *scanner) contents(word string) string {
	if text, piped := strings.CutPrefix(word, pipedFile); piped {
		return text
	}
	return s.written[s.path(word)]
}

// output returns what a statement prints where the text alone tells, else "".
func (s *scanner) output(statement *syntax.Stmt, stdin string) string {
	s.depth++
	defer func() { s.depth-- }()
	if !s.spend(nodeWork) {
		return ""
	}
	switch cmd := statement.Cmd.(type) {
	case *syntax.CallExpr:
		return s.printed(s.fields(cmd.Args...), s.input(statement, stdin))
	case *syntax.Block:
		return s.outputs(cmd.Stmts)
	case *syntax.Subshell:
		return s.outputs(cmd.Stmts)
	case *syntax.BinaryCmd:
		if cmd.Op != syntax.Pipe {
			return s.outputs([]*syntax.Stmt{cmd.X, cmd.Y})
		}
		return s.output(cmd.Y, s.output(cmd.X, stdin))
	}
	return ""
}

func (s *scanner) outputs(statements []*syntax.Stmt) string {
	var all []string
	for _, statement := range statements {
		if text := s.output(statement, ""); text != "" && s.spend(len(text)) {
			all = append(all, text)
		}
	}
	return strings.Join(all, "\n")
}

func (s *scanner) printed(words []string, stdin string) string {
	if len(words) == 0 {
		return ""
	}
	operands := words[1:]
	for len(operands) > 0 && shellcmd.IsFlag(operands[0]) {
		operands = operands[1:]
	}
	switch program := shellcmd.ProgramName(words[0]); {
	case program == "tee", program == "cat" && len(operands) == 0:
		return stdin
	case len(operands) == 0:
	case program == "cat":
		var texts []string
		for _, operand := range operands {
			if text := s.contents(operand); operand == "-" && s.spend(len(stdin)) {
				texts = append(texts, stdin)
			} else if text != "" && s.spend(len(text)) {
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, "\n")
	case program == "printf":
		return s.formatted(operands[0], operands[1:])
	case program == "echo", program == "print":
		return withEscapes(strings.Join(operands, " "))
	case program == "which", program == "whence", program == "command" && words[1] == "-v":
		return operands[0]
	}
	return ""
}

// formatted returns what printf prints, with every directive read as %s.
func (s *scanner) formatted(format string, args []string) string {
	format = directive().ReplaceAllString(strings.ReplaceAll(format, "%%", ""), "%s")
	var all strings.Builder
	for s.spend(len(format) + nodeWork) {
		text, used, _ := expand.Format(&expand.Config{}, format, slices.Concat([]string{}, args[:min(len(args), strings.Count(format, "%s"))], []string{""}))
		all.WriteString(text)
		if args = args[min(used, len(args)):]; used == 0 || len(args) == 0 {
			break
		}
	}
	return all.String()
}

var directive = lazy.Regexp(`%[-+ #\d.*]*[a-zA-Z]`)
