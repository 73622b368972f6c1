package prompts

import (
	"bytes"
	"strings"

	"cuemux/prompts/lazy"
)

// An escape byte nearly always starts a colour or a cursor move, and is dropped. It is kept, as ␛,
// where it is plainly part of a file: in a string of source code, in a diff that has no colours of
// its own, or where it starts no sequence.

// escapes is what the cleaner remembers of recent sequences.
type escapes struct {
	// at is one past the offset of the last sequence.
	at int64
	// isColour means that the last sequence set a colour, and afterColour that it came directly
	// after one that did.
	afterColour, isColour bool
	// quoted holds the sequences that came directly after an opening quote or "=". If the byte
	// closer follows them, they were the whole value.
	quoted []byte
	closer byte
}

// openString matches a line of code up to a point inside a string.
var openString = lazy.Regexp(`(\b(echo|printf|print|puts|return)( -\w+)* |\w ?:?= ?|\w\()[$a-z]?("[^"]*|'[^']*)$`)

// uncolouredLine returns the line being written and its index, unless a sequence
// has taken effect on it.
func (c *Cleaner) uncolouredLine() (line []byte, start int, ok bool) {
	p := &c.page
	since := min(int(c.escapes.at-1-p.base), len(p.text))
	if c.display.AltScreen || c.display.BracketedPaste || c.returned || since >= 0 && bytes.IndexByte(p.text[since:], '\n') < 0 {
		return nil, 0, false
	}
	line, start, ok = p.lastLine()
	return line, start, ok && len(line) > 0
}

func (c *Cleaner) escapeIsData() bool {
	if c.inBinary() {
		return true
	}
	line, start, ok := c.uncolouredLine()
	if !ok || len(line) > maxFrame {
		return false
	}
	unclosed := bytes.Count(line, []byte(`"`))%2 == 1 || bytes.Count(line, []byte("'"))%2 == 1
	return line[0] != ' ' && startsLikeDiff(line) && c.inDiff(line, start) || c.isPipe() && unclosed && openString().Match(line)
}

func (c *Cleaner) noteSequence(raw []byte) {
	e, at := &c.escapes, c.page.offset()+1
	if line, _, ok := c.uncolouredLine(); ok && c.isPipe() {
		switch e.closer = line[len(line)-1]; e.closer {
		case '=':
			e.closer = '\n'
		case '"', '\'', '`':
		default:
			e.closer = 0
		}
	}
	if e.closer != 0 && len(e.quoted) < maxFrame {
		e.quoted = append(e.quoted, visible(raw)...)
	}
	e.afterColour, e.isColour, e.at = e.isColour && e.at == at, raw[len(raw)-1] == 'm', at
}

// keepQuotedEscapes restores sequences that made up a whole value, as in red: "␛[31m". They
// coloured nothing. next is the byte that follows them.
func (c *Cleaner) keepQuotedEscapes(next byte) {
	if e := &c.escapes; e.closer != 0 {
		if next == e.closer && !c.returned {
			c.page.write(e.quoted)
			e.at = 0
		}
		e.quoted, e.closer = e.quoted[:0], 0
	}
}

// isUnknown reports whether a short sequence in a pipe is of a kind that programs do not send.
func (c *Cleaner) isUnknown(raw []byte) bool {
	return c.isPipe() && strings.IndexByte(`[]()*+#%\78=>DEHMcP_^Xk`, raw[1]) < 0
}

func (c *Cleaner) unfinished(raw []byte) {
	if c.isPipe() {
		c.print(visible(raw))
	}
}

// visible returns bytes as text, with pictures for the control bytes.
func visible(raw []byte) (text []byte) {
	for _, r := range string(raw) {
		if r < ' ' && r != '\t' || r == del {
			text = append(text, picture(byte(r))...)
		} else if r < del || r >= 0xa0 {
			text = append(text, string(r)...)
		}
	}
	return text
}
