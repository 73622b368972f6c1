package shellcmd

import (
	"errors"
	"iter"
	"strings"
)

var errUnbalanced = errors.New("its brackets do not match")

// Fragments cuts a text that the parser does not know, such as zsh's short loops,
// into what may be simple commands. Quotes and substitutions stay whole. If the
// brackets do not match, it ends with an error.
func Fragments(text string) iter.Seq2[string, error] {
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
			switch next {
			case "(", "{":
				depth++
			case ")", "}":
				depth--
			}
			// A list opens at the "(" after a head, as in `for x (a b)`, and may span lines.
			isList = isHead && (next == "(" || isList) || isList && next == "\n"
			at = end + 1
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

// withoutKeywords takes the reserved words off a fragment's start. isHead reports that the rest is
// the head of a loop, a case or a function, and so is no command.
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
