package agents

import (
	"strings"
	"unicode"
)

// echoLetters is how much of each end of a message is looked for on a screen.
const echoLetters = 32

// Echo is what a message looks like when a program shows it again. It keeps
// letters and digits only, since programs wrap, indent and restyle the rest.
type Echo struct {
	Head    string `json:"head"`
	Tail    string `json:"tail"`
	Letters int    `json:"letters"`
	Lines   int    `json:"lines"`
}

// EchoOf returns the echo of text.
func EchoOf(text string) Echo {
	all, lines := lettersOf(text), strings.Split(text, "\n")
	// The tail stays within one line: a shell may put a prompt between two.
	var tail []rune
	for i := len(lines) - 1; i >= 0 && len(tail) == 0; i-- {
		tail = []rune(lettersOf(lines[i]))
	}
	head := []rune(all)
	return Echo{
		Head: string(head[:min(echoLetters, len(head))]), Tail: string(tail[max(0, len(tail)-echoLetters):]),
		Letters: len(all), Lines: len(lines),
	}
}

// EndsIn reports whether text shows the end of the message.
func (e Echo) EndsIn(text string) bool { return strings.Contains(lettersOf(text), e.Tail) }

func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

// Holds reports whether a draft shows the message, or the placeholder for a long paste.
func (p *Profile) Holds(draft string, e Echo) bool {
	return draft != "" && (e.EndsIn(draft) || p.collapses(draft))
}

// HoldsMore reports whether a draft has other words before the message.
func (p *Profile) HoldsMore(draft string, e Echo) bool {
	return p.Exceeds(draft, e) && strings.Index(lettersOf(draft), e.Head) > 0
}

// Exceeds reports whether a draft has more words than the message, anywhere.
func (p *Profile) Exceeds(draft string, e Echo) bool {
	return !p.collapses(draft) && len(lettersOf(draft)) > e.Letters
}

func (p *Profile) collapses(draft string) bool {
	return p.rules.Collapsed.matches(strings.Join(strings.Fields(draft), " "))
}

// AsMessage pads text with a space wherever an agent would take it for more than text. A leading
// "!" runs a shell command unasked, so it is padded unless bang is set. A leading path is taken
// for a slash command. After a final @name, $name or backslash, Return completes the name or adds
// a line.
func AsMessage(text string, bang bool) string {
	words := strings.Fields(text)
	if len(words) == 0 {
		return text
	}
	first, last := words[0], words[len(words)-1]
	if text[0] == '!' && !bang || text[0] == '/' && strings.ContainsAny(first[1:], "/.") {
		text = " " + text
	}
	if !strings.HasSuffix(text, " ") && (strings.HasSuffix(last, `\`) || strings.ContainsAny(last, "@$")) {
		text += " "
	}
	return text
}
