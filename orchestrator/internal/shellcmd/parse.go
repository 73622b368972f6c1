package shellcmd

import (
	"errors"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// parseLimit bounds the parser's time.
	parseLimit = 64 << 10
	// nestingLimit bounds its stack, which grows by several KB a level.
	nestingLimit = 200
)

// withSyntax calls use on the command's syntax tree, and reports whether all
// went well. The parser's zsh is young, so its panics count as failures too.
func withSyntax(command string, use func(*syntax.File) error) (ok bool) {
	return withDialect(syntax.LangZsh, command, use)
}

func withDialect(dialect syntax.LangVariant, command string, use func(*syntax.File) error) (ok bool) {
	if len(command) > parseLimit {
		return false
	}
	defer func() { _ = recover() }()
	file, err := syntax.NewParser(syntax.Variant(dialect)).Parse(shallowReader{strings.NewReader(command)}, "")
	return err == nil && use(file) == nil
}

// shallowReader fails once the parser, which calls it every KB, has recursed too
// deeply. Counting brackets instead would be fooled by quoted ones.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(buffer []byte) (int, error) {
	const framesPerLevel = 10
	var frame [1]uintptr
	if runtime.Callers(nestingLimit*framesPerLevel, frame[:]) > 0 {
		return 0, errors.New("the command is nested too deeply")
	}
	return r.Reader.Read(buffer)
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

// programName returns "rg" for "/usr/bin/rg", "\rg" and zsh's "=rg".
func programName(word string) string { return path.Base(strings.TrimLeft(word, `\=`)) }

// programIndex returns the position of the program that words run, behind
// assignments and wrappers such as env, or len(words) if there is none.
func programIndex(words []string) int {
	valued, wrapped := "", false
	for i := 0; i < len(words); i++ {
		word := words[i]
		if flags, wraps := wrapperFlags(programName(word)); wraps {
			valued, wrapped = flags, true
			continue
		}
		name, _, assigns := strings.Cut(word, "=")
		switch {
		case assigns && syntax.ValidName(name):
		case !wrapped || word == "":
			return i
		case word == "-v" && words[i-1] == "command": // only looks the program up
			return i - 1
		case slices.Contains(strings.Fields(valued), word):
			i++
		case word[0] != '-' && !isDigit(word[0]):
			return i
		}
	}
	return len(words)
}

// wrapperFlags reports whether a program runs its arguments with its own stdin,
// and lists its flags that take a word.
func wrapperFlags(program string) (valued string, wraps bool) {
	switch program {
	case "builtin", "caffeinate", "command", "ionice", "nice", "nocorrect", "noglob", "nohup", "setsid":
		return "", true
	case "env":
		return "-u --unset -C --chdir", true
	case "exec":
		return "-a", true
	case "stdbuf":
		return "-i -o -e", true
	case "sudo", "doas":
		return "-u --user -g --group -D --chdir -p --prompt", true
	case "time", "gtime":
		return "-f --format -o --output", true
	case "timeout", "gtimeout":
		return "-s --signal", true
	}
	return "", false
}

func isShell(program string) bool {
	switch program {
	case "sh", "bash", "zsh", "dash", "ksh", "fish":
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
