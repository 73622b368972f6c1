package kinds

import "strings"

// language is as much of a syntax as it takes to see past strings and comments.
type language struct {
	comment string
	// remark opens and closes a comment of several lines.
	remark [2]string
	// quotes lists what opens and closes a string, longest first.
	quotes []string
	// character matches a literal that may hold a quote or a bracket.
	character string
	// oneLine says that a string in single quote marks ends with its line.
	oneLine bool
}

var (
	python     = language{comment: "#", quotes: []string{`"""`, `'''`, `"`, `'`}, oneLine: true}
	ruby       = language{comment: "#", quotes: []string{`"`, `'`}}
	elixir     = language{comment: "#", quotes: []string{`"""`, `'''`, `"`, `'`}, character: `^\?\\?["'#(\[{]`}
	javascript = language{comment: "//", remark: [2]string{"/*", "*/"}, quotes: []string{"`", `"`, `'`}, character: `^\\.`, oneLine: true}
	lisp       = language{comment: ";", remark: [2]string{"#|", "|#"}, quotes: []string{`"`, `|`}, character: `^\\.`}
)

// mask returns text with comments as spaces and every byte of a string as a
// double quote, so offsets stay and only the newlines of code are left.
func (l language) mask(text string) (code string, open bool) {
	out := make([]byte, 0, len(text))
	for len(out) < len(text) {
		rest := text[len(out):]
		size, fill := 1, rest[0]
		if quote := l.quoteAt(rest); quote != "" {
			size, open = l.stringLength(rest, quote)
			fill = '"'
		} else if inner, is := strings.CutPrefix(rest, l.remark[0]); is && l.remark[0] != "" {
			_, after, closed := strings.Cut(inner, l.remark[1])
			if size, fill, open = len(rest)-len(after), ' ', !closed; open {
				fill = '"' // It must be typed, since the rest will close it.
			}
		} else if strings.HasPrefix(rest, l.comment) {
			line, _, _ := strings.Cut(rest, "\n")
			size, fill = len(line), ' '
		} else if fill == '?' || fill == '\\' {
			if at := find(l.character, rest); at != nil {
				size, fill = at[1], '"'
			}
		}
		for range size {
			out = append(out, fill)
		}
	}
	return string(out), open
}

func (l language) quoteAt(text string) string {
	for _, quote := range l.quotes {
		if strings.HasPrefix(text, quote) {
			return quote
		}
	}
	return ""
}

func (l language) stringLength(text, quote string) (size int, open bool) {
	oneLine := l.oneLine && (quote == `"` || quote == `'`)
	for at := len(quote); at < len(text); at++ {
		switch {
		case text[at] == '\\':
			at++
		case strings.HasPrefix(text[at:], quote):
			return at + len(quote), false
		case text[at] == '\n' && oneLine:
			return at, false
		}
	}
	return len(text), !oneLine
}

// depth counts the brackets that masked code leaves open.
func depth(code string) (open int) {
	for i := range len(code) {
		switch code[i] {
		case '(', '[', '{':
			open++
		case ')', ']', '}':
			open--
		}
	}
	return open
}

// closed reports whether a text in a language of "end"s closes all that it opens.
func (l language) closed(text, opens string) bool {
	code, open := l.mask(text)
	count := func(pattern string) int { return len(compiled(pattern).FindAllStringIndex(code, -1)) }
	return !open && depth(code) <= 0 && count(opens) <= count(`(?m)(?:^|[^\w.:])end\b(?:[^:]|$)`)
}
