package rules

import (
	"errors"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/orchestrator/internal/shellcmd"
)

const maxScript = 1 << 20

var errTooLong = errors.New("it is above 1 MB")

// parse returns a text's statements. With an error it returns those that came
// before it, which an interactive shell would run.
func parse(text string) ([]*syntax.Stmt, error) {
	if len(text) > maxScript {
		return nil, errTooLong
	}
	file, err := shellcmd.Parse(text)
	return file.Stmts, err
}
