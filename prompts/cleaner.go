package prompts

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Cleaner turns a program's output into the text that a person would read: no
// escape codes, redraws reduced to their last frame, tabs and spacing kept, long
// lines unwrapped. The text is the same however the bytes were split.
//
// A carriage return or an escape byte that is data stays, as ␍ or ␛: see
// returns.go and escapes.go.
//
// Clearing the screen clears nothing here. What a program draws on the
// alternate screen goes when it leaves that screen, as it does for a person.
type Cleaner struct {
	// Relay, if set, is given what a terminal should get of the output.
	Relay Relay

	scanner scanner
	page    page
	display Display
	// returned means that a carriage return has not been acted on yet: before a
	// newline it does nothing, and before text it starts a new frame.
	returned bool
	// doubled means that it was the second in a row. A terminal turns a program's CRLF into CR CR
	// LF.
	doubled bool
	frames  frames
	escapes escapes
	diff    diffMemo
	garbage garbage
	// home is the offset of the alternate screen's first line.
	home int64
	// row is the main screen's row last jumped to, or 0 after a newline.
	row   int
	saved savedCursor
	// last is the character last printed, which a program may ask to repeat.
	last     rune
	charsets charsets
}

// Relay receives output that is safe to show in somebody else's terminal.
type Relay interface {
	// Show gets text, colours and moves, but no title, clipboard write or query.
	Show(raw []byte)
	// Asked gets a question that the program put to its terminal.
	Asked(query Query)
}

// NewCleaner cleans the output of a terminal so many columns wide, or with 0,
// of a pipe.
func NewCleaner(width int) *Cleaner { return &Cleaner{page: page{width: width}} }

// Resize tells a terminal's cleaner its new width.
func (c *Cleaner) Resize(width int) {
	if c.page.width > 0 && width > 0 {
		c.page.width = width
	}
}

// Write takes the next bytes of output. It never fails.
func (c *Cleaner) Write(p []byte) (int, error) {
	c.scanner.feed(p, c)
	return len(p), nil
}

// Flush ends the output: half a character becomes U+FFFD.
func (c *Cleaner) Flush() {
	c.scanner.flush(c)
	c.endFrames(atEnd)
}

// Text returns the clean text that Settle has not yet discarded.
func (c *Cleaner) Text() string { return string(c.page.text) }

// Settle passes the text to take, and then discards text[:settled], which no redraw can change any
// more. text[changed:] is new since the last call.
func (c *Cleaner) Settle(take func(text []byte, changed, settled int)) {
	p := &c.page
	settled := min(p.floor(), p.cursor)
	take(p.text, min(p.changed, len(p.text)), settled)
	p.text = p.text[:copy(p.text, p.text[settled:])]
	p.base += int64(settled)
	p.cursor -= settled
	p.changed = len(p.text)
}

// Display returns what the output so far says about the program's state.
func (c *Cleaner) Display() Display {
	const most = 2048
	d, text := c.display, c.page.text
	d.Tail, d.AltStart = lastBytes(text, most), c.home
	if line := text[:c.page.cursor]; !c.returned {
		d.Line = lastBytes(line[bytes.LastIndexByte(line, '\n')+1:], most) + strings.Repeat(" ", c.page.pad)
	}
	return d
}

// AltStart returns [Display.AltStart].
func (c *Cleaner) AltStart() int64 { return c.home }

// AltScreen reports whether the program is on the alternate screen.
func (c *Cleaner) AltScreen() bool { return c.display.AltScreen }

func lastBytes(text []byte, most int) string {
	text = text[max(0, len(text)-most):]
	for len(text) > 0 && !utf8.RuneStart(text[0]) {
		text = text[1:]
	}
	return string(text)
}

func (c *Cleaner) show(raw []byte) {
	if c.Relay != nil {
		c.Relay.Show(raw)
	}
}

func (c *Cleaner) print(text []byte) {
	text = c.charsets.translate(text)
	c.show(text)
	c.write(text)
}

func (c *Cleaner) write(text []byte) {
	c.keepQuotedEscapes(text[0])
	if c.returned && text[0] != '\n' {
		c.startFrame()
	}
	if c.returned && !c.frames.open && !c.doubled && !c.isPipe() && text[0] == '\n' {
		// A terminal ends every line so, and there are no frames to judge.
		c.returned, c.frames = false, frames{drawnAt: c.frames.drawnAt}
	}
	if c.returned || c.frames.open {
		text = c.writeFrame(text)
	}
	if len(text) == 0 {
		return
	}
	if c.row != 0 && bytes.IndexByte(text, '\n') >= 0 {
		c.row = 0
	}
	c.page.write(text)
	c.last, _ = utf8.DecodeLastRune(text)
}

// where acts on a pending carriage return and locates the cursor.
func (c *Cleaner) where() spot {
	s := c.page.where()
	if c.returned {
		c.returned, s.x = false, 0
		c.page.moveTo(s)
	}
	return s
}

func (c *Cleaner) control(b byte) {
	const shiftOut, shiftIn = 0x0e, 0x0f
	if b == esc || c.inBinary() && (b != '\r' || c.isPipe()) {
		c.noteGarbage(b)
		c.print(picture(b))
		return
	}
	switch b {
	case '\r':
		c.show([]byte("\r"))
		c.doubled = c.returned
		c.returned = true
		if c.display.AltScreen {
			c.page.dropPadding()
		}
	case '\b':
		c.show([]byte("\b"))
		s := c.where()
		s.x--
		c.page.moveTo(s)
		c.noteDrawing()
	case shiftOut:
		c.charsets.active = 1
	case shiftIn:
		c.charsets.active = 0
	case bel:
	default:
		// In a pipe these separate data, as in find -print0; a terminal ignores them.
		if c.noteGarbage(b); c.isPipe() {
			c.print(picture(b))
		}
	}
}

func (c *Cleaner) undecodable(r rune) {
	switch {
	case r == utf8.RuneError:
		c.noteGarbage(utf8.RuneSelf)
		c.print([]byte("\uFFFD"))
	case c.inBinary():
		c.print([]byte("\uFFFD\uFFFD"))
	case c.isPipe(): // as in text that was decoded twice
		c.print(fmt.Appendf(nil, "<%U>", r))
	}
}

func (c *Cleaner) isPipe() bool { return c.page.width == 0 }

// picture returns the visible sign for a control byte.
func picture(b byte) []byte {
	if b == del {
		return []byte("␡")
	}
	return utf8.AppendRune(nil, '␀'+rune(b))
}
