package rules

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/orchestrator/internal/shellcmd"
)

// hereText returns a statement's here-document or here-string.
func (s *scanner) hereText(statement *syntax.Stmt) (text string) {
	for _, redirect := range statement.Redirs {
		switch {
		case redirect.Op == syntax.WordHdoc:
			text = s.text(redirect.Word)
		case redirect.Hdoc == nil:
		case redirect.Word.Lit() != s.text(redirect.Word): // its delimiter is quoted
			text = redirect.Hdoc.Lit()
		default:
			text = strings.Join(s.expand(redirect.Hdoc.Parts, doubleQuoted), " ")
		}
	}
	return text
}

// output returns what a statement prints where the text alone tells, else "".
func (s *scanner) output(statement *syntax.Stmt) string {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return ""
	}
	words := s.fields(call.Args...)
	if len(words) == 0 {
		return ""
	}
	operands := words[1:]
	for len(operands) > 0 && shellcmd.IsFlag(operands[0]) {
		operands = operands[1:]
	}
	switch program := shellcmd.ProgramName(words[0]); {
	case program == "cat":
		return s.hereText(statement)
	case len(operands) == 0:
	case program == "printf" && strings.Contains(operands[0], "%"):
		return strings.Join(operands[1:], "\n")
	case program == "printf", program == "echo", program == "print":
		return withEscapes(strings.Join(operands, " "))
	case program == "which", program == "whence", program == "command" && words[1] == "-v":
		return operands[0]
	}
	return ""
}
