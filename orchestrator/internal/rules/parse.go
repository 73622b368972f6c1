package rules

import (
	"errors"
	"iter"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/orchestrator/internal/shellcmd"
)

const maxScript = 1 << 20

var (
	errTooLong    = errors.New("it is above 1 MB")
	errUnbalanced = errors.New("its brackets do not match")
)

// parse returns a text's statements. With an error it returns those that came
// before it, which an interactive shell would run.
func parse(text string) ([]*syntax.Stmt, error) {
	if len(text) > maxScript {
		return nil, errTooLong
	}
	file, err := shellcmd.Parse(text)
	return file.Stmts, err
}

// fragments cuts a text that the parser does not know, such as zsh's short loops,
// into what may be simple commands. Quotes and substitutions stay whole. If the
// brackets do not match, it ends with an error.
func fragments(text string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		depth, isList := 0, false
		for at := 0; at <= len(text) && depth >= 0; {
			end := endOfFragment(text, at)
			piece, isHead := withoutKeywords(text[at:end])
			if isList || isHead { // a loop's or a case's words, which are only expanded
				piece = ": " + piece
			}
			if !yield(piece, nil) {
				return
			}
			next := text[end:min(end+1, len(text))]
			depth += strings.Count("({", next)*len(next) - strings.Count(")}", next)*len(next)
			isList, at = (isHead || isList && next == "\n") && (next == "(" || isList), end+1
		}
		if depth != 0 {
			yield("", errUnbalanced)
		}
	}
}

// endOfFragment returns the position of the next operator or bracket that stands outside any word.
func endOfFragment(text string, at int) int {
	var closers []byte
	for ; at < len(text); at++ {
		c, inner := text[at], byte(0)
		if len(closers) > 0 {
			inner = closers[len(closers)-1]
		}
		before := text[max(0, at-1):at]
		startsWord := at == 0 || strings.ContainsAny(before, " \t\n;&|()")
		switch {
		case c == inner && inner != 0:
			closers = closers[:len(closers)-1]
		case inner == '\'' || inner == '\n':
		case c == '\\':
			at++
		case c == '(' && (before == "$" || inner == ')' || inner == 0 && !startsWord && !strings.HasPrefix(text[at:], "()")):
			closers = append(closers, ')')
		case c == '{' && (before == "$" || inner == 0 && !startsWord):
			closers = append(closers, '}')
		case c == '`' || c == '"' || c == '\'' && inner != '"':
			closers = append(closers, c)
		case inner == '"':
		case c == '[' && (inner == ']' || strings.HasPrefix(text[at:], "[[")):
			closers = append(closers, ']')
		case c == '#' && startsWord && inner == 0:
			closers = append(closers, '\n')
		case inner == 0 && strings.IndexByte("\n;&|(){}", c) >= 0 && before != ">" && before != "<":
			return at
		}
	}
	return len(text)
}

// withoutKeywords takes the reserved words off a fragment's start.
func withoutKeywords(piece string) (rest string, isHead bool) {
	for {
		first, rest, _ := strings.Cut(strings.TrimSpace(piece), " ")
		switch first {
		case "for", "foreach", "select", "case", "function":
			return rest, true
		case "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "end", "always", "!", "time":
			piece = rest
		default:
			return piece, false
		}
	}
}
