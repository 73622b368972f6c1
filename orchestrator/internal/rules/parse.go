package rules

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/orchestrator/internal/shellcmd"
)

const maxScript = 1 << 20

var errTooLong = errors.New("it is above 1 MB")

// incompleteError is the error of a text that ends inside a construct.
type incompleteError struct{ error }

func isIncomplete(err error) bool { return errors.As(err, new(incompleteError)) }

// parse returns a text's statements. With an error it returns those that came
// before it, which an interactive shell would run.
func parse(text string) ([]*syntax.Stmt, error) {
	if len(text) > maxScript {
		return nil, errTooLong
	}
	file, err := shellcmd.Parse(strings.ToValidUTF8(text, "?"))
	return file.Stmts, err
}

// fragments cuts text that cannot be parsed into what may be simple commands,
// so that a plain denied command in it is still denied.
func fragments(text string) []string {
	pieces := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("\n;&|(){}`", r) })
	for i, piece := range pieces {
		switch first, rest, _ := strings.Cut(strings.TrimSpace(piece), " "); first {
		case "if", "then", "elif", "else", "while", "until", "do":
			pieces[i] = rest
		}
	}
	return pieces
}
