package conductor

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

func tail[T any](lines []T, count int) []T {
	if count <= 0 {
		return lines
	}
	return lines[max(0, len(lines)-count):]
}

// maskIfOver masks a text that is about to be cut to limit. The result is masked again on its
// way out, but half of a secret would not be recognised there, and an answer's file never passes there.
func (c *Conductor) maskIfOver(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return c.mask(text)
}

// clip keeps the head and the tail of a text that is longer than limit.
func clip(text string, limit int) string { return clipTo(text, limit, "") }

// clipTo is clip that says in rest where the part between them can be found.
func clipTo(text string, limit int, rest string) string {
	const shortest, gapLength = 80, 40
	if len(text) <= max(limit, shortest) {
		return text
	}
	if rest != "" {
		rest = "; " + rest
	}
	room := max(0, limit-gapLength-len(rest))
	head, end := strings.ToValidUTF8(text[:room/3], ""), strings.ToValidUTF8(text[len(text)-(room-room/3):], "")
	left := utf8.RuneCountInString(text[len(head) : len(text)-len(end)])
	return fmt.Sprintf("%s\n[%d characters left out%s]\n%s", head, left, rest, end)
}
