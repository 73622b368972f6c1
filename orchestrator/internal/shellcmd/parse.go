package shellcmd

import (
	"errors"
	"path"
	"strings"

	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"cuemux/prompts/shellparse"
)

// parseLimit is the longest command that withSyntax parses. Its callers have a rougher method for
// longer ones.
const parseLimit = 64 << 10

// Parse reads text as bash or, failing that, as zsh. Beside an error, the file
// has the statements that came before it.
func Parse(text string) (*syntax.File, error) {
	file, err := ParseAs(syntax.LangBash, text)
	if err == nil || errors.Is(err, shellparse.ErrTooComplex) {
		return file, err
	}
	return ParseAs(syntax.LangZsh, text)
}

// ParseAs is [Parse] for one dialect.
func ParseAs(dialect syntax.LangVariant, text string) (*syntax.File, error) {
	return shellparse.Parse(dialect, text)
}

// Fields splits one line into words as a shell would, without their quotes. Variables are expanded
// from this process's environment.
func Fields(line string) ([]string, error) { return shell.Fields(line, nil) }

// withSyntax calls use on the command's syntax tree, and reports whether all went well. The
// library's support for zsh is new and can panic, which counts as a failure.
func withSyntax(command string, use func(*syntax.File) error) (ok bool) {
	return withDialect(syntax.LangZsh, command, use)
}

func withDialect(dialect syntax.LangVariant, command string, use func(*syntax.File) error) (ok bool) {
	if len(command) > parseLimit {
		return false
	}
	defer func() { _ = recover() }()
	file, err := ParseAs(dialect, command)
	return err == nil && use(file) == nil
}

// unquoted returns each word without its quotes. An expansion reads as "$".
func unquoted(words []*syntax.Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = joinParts(word.Parts)
	}
	return texts
}

func joinParts(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(joinParts(part.Parts))
		default:
			text.WriteByte('$')
		}
	}
	return text.String()
}

// ProgramName returns "rg" for "/usr/bin/rg", "\rg" and zsh's "=rg".
func ProgramName(word string) string { return path.Base(strings.TrimLeft(word, `\=`)) }

// programIndex returns the position of the program that words run, behind
// assignments and wrappers such as env, or len(words) if there is none.
func programIndex(words []string) int {
	for at := 0; at < len(words); {
		if name, _, assigns := strings.Cut(words[at], "="); assigns && syntax.ValidName(name) {
			at++
			continue
		}
		if !wrappers[ProgramName(words[at])].transparent {
			return at
		}
		inner, wraps := Unwrap(words[at:])
		if !wraps {
			return at
		}
		at = len(words) - len(inner.Words)
	}
	return len(words)
}

// IsShell reports whether a program's name is that of a shell.
func IsShell(program string) bool {
	switch program {
	case "sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish":
		return true
	}
	return false
}

// isShortFlag reports whether word is a group of one-letter flags that ends in
// one of letters, as "-lc" ends in "c".
func isShortFlag(word, letters string) bool {
	return len(word) > 1 && word[0] == '-' && word[1] != '-' && strings.IndexByte(letters, word[len(word)-1]) >= 0
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// isNameByte reports whether c can be part of a variable, flag or token.
func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' }

// skip returns the first position from i on whose byte is not wanted.
func skip(text string, i int, wanted func(byte) bool) int {
	for i < len(text) && wanted(text[i]) {
		i++
	}
	return i
}
