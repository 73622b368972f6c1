package rules

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxScript = 1 << 20
	// maxFrames bounds the parser's stack, which grows with the text's nesting.
	maxFrames = 4000
)

var (
	errTooLong    = errors.New("it is above 1 MB")
	errTooComplex = errors.New("it has too many commands, or nests them too deeply")
)

// incompleteError is the error of a text that ends inside a construct.
type incompleteError struct{ error }

func isIncomplete(err error) bool { return errors.As(err, new(incompleteError)) }

// parse reads text as zsh or, failing that, as bash. With an error it returns
// the statements that came before it, which an interactive shell would run.
func parse(text string) ([]*syntax.Stmt, error) {
	if len(text) > maxScript {
		return nil, errTooLong
	}
	text = strings.ToValidUTF8(text, "?")
	statements, err := parseAs(syntax.LangZsh, text)
	if err != nil {
		if asBash, bashErr := parseAs(syntax.LangBash, text); bashErr == nil {
			return asBash, nil
		}
	}
	return statements, err
}

func parseAs(language syntax.LangVariant, text string) (statements []*syntax.Stmt, err error) {
	defer func() {
		if recover() != nil { // the parser's support for zsh is new
			err = errors.New("the parser does not know this syntax")
		}
	}()
	for statement, failure := range syntax.NewParser(syntax.Variant(language)).StmtsSeq(stackGuard{strings.NewReader(text)}) {
		if failure != nil {
			err = failure
		} else if err == nil {
			statements = append(statements, statement)
		}
	}
	return statements, err
}

// stackGuard fails a read once the parser that calls it has recursed too far.
// The parser has no limit of its own, and reads a kilobyte at a time.
type stackGuard struct{ io.Reader }

func (g stackGuard) Read(into []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooComplex
	}
	return g.Reader.Read(into)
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
