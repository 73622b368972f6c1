package prompts

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// Query is a question that a program puts to its terminal.
type Query string

// CursorPosition is the one query whose answer depends on the screen.
const CursorPosition Query = "[6n"

// Answer returns a plain terminal's reply, or "" where it would stay silent.
// Rows and columns count from 1.
func (q Query) Answer(row, column int) string {
	switch q {
	case CursorPosition:
		return "\x1b[" + strconv.Itoa(row) + ";" + strconv.Itoa(column) + "R"
	case "[5n":
		return "\x1b[0n"
	case "[c", "[0c":
		return "\x1b[?1;2c"
	case "[>c", "[>0c":
		return "\x1b[>0;0;0c"
	case "]10;?":
		return "\x1b]10;rgb:ffff/ffff/ffff\x1b\\"
	case "]11;?":
		return "\x1b]11;rgb:0000/0000/0000\x1b\\"
	}
	return ""
}

// savedCursor is where a program asked the terminal to remember.
type savedCursor struct {
	offset int64
	pad    int
	// atEnd means that the cursor was saved at the end of the text, and jumped that it has gone to
	// another row since. Together they mean that a status line was drawn.
	atEnd, jumped bool
}

func (c *Cleaner) sequence(raw []byte) {
	if c.isUnknown(raw) {
		c.unfinished(raw)
		return
	}
	c.noteSequence(raw)
	switch final := raw[len(raw)-1]; {
	case raw[1] == '[':
		c.csi(raw, string(raw[2:len(raw)-1]), final)
	case raw[1] == ']':
		if mark, ok := bytes.CutPrefix(raw[2:], []byte("133;")); ok && len(mark) > 0 && 'A' <= mark[0] && mark[0] <= 'D' {
			c.display.Mark = mark[0]
		} else if final == '?' {
			c.ask(raw)
		}
	case raw[1] == '(' || raw[1] == ')':
		c.charsets.graphics[raw[1]-'('] = final == '0'
	case len(raw) == 2 && final == 'c': // a full reset
		c.charsets = charsets{}
	case len(raw) == 2 && strings.IndexByte("78MDE=>", final) >= 0:
		c.show(raw)
		c.escape(final)
	}
}

func (c *Cleaner) ask(raw []byte) {
	if c.Relay != nil {
		c.Relay.Asked(Query(raw[1:]))
	}
}

func (c *Cleaner) escape(final byte) {
	c.noteDrawing()
	switch p := &c.page; final {
	case '7':
		c.where()
		c.saved = savedCursor{offset: p.offset(), pad: p.pad, atEnd: p.cursor == len(p.text)}
	case '8':
		c.returned = false
		if c.saved.atEnd && c.saved.jumped {
			p.cutAt(c.saved.offset)
			c.saved.jumped, c.row = false, 0
		} else if at, ok := p.indexOf(c.saved.offset); ok {
			p.cursor, p.pad, p.printed = at, 0, false
			if at == p.lineEnd(at) {
				p.pad = c.saved.pad
			}
		}
	case 'M':
		p.moveTo(p.above(c.where(), 1))
	case 'D', 'E':
		c.write([]byte("\n"))
	}
}

func (c *Cleaner) csi(raw []byte, parameters string, final byte) {
	private, isPrivate := strings.CutPrefix(parameters, "?")
	switch {
	case final == 'm' && !strings.ContainsAny(parameters, "<=>?"):
		c.show(raw)
	case final == 'n' || final == 'c':
		c.ask(raw)
	case isPrivate && (final == 'h' || final == 'l'):
		for mode := range strings.SplitSeq(private, ";") {
			if c.setMode(mode, final == 'h') {
				c.show([]byte("\x1b[?" + mode + string(final)))
			}
		}
	case final == 'b': // It is relayed as text, since not every viewer can repeat.
		if c.last >= ' ' {
			c.print(bytes.Repeat([]byte(string(c.last)), max(1, number(parameters))))
		}
	case strings.Trim(parameters, "0123456789;") == "" && strings.IndexByte("@ABCDEFGHJKLMPSTXZ`dfhlrsu", final) >= 0:
		c.show(raw)
		first, second, _ := strings.Cut(parameters, ";")
		c.edit(final, number(first), number(second))
	}
}

func number(text string) int {
	const largest = 1000 // no screen is larger, and a count is work to do
	n, _ := strconv.Atoi(text)
	return max(0, min(n, largest))
}

// setMode reports whether a viewer's terminal should set the mode too. It must
// not set one that makes it send reports unasked, such as of focus.
func (c *Cleaner) setMode(mode string, on bool) bool {
	switch mode {
	case "1":
		c.display.AppCursor = on
	case "25":
		c.display.HiddenCursor = !on
	case "2004":
		c.display.BracketedPaste = on
	case "47", "1047", "1049":
		if on && !c.display.AltScreen {
			c.page.freshLine()
			c.home = c.page.offset()
		} else if !on && c.display.AltScreen {
			c.page.cutAt(c.home)
		}
		c.display.AltScreen, c.returned, c.frames = on, false, frames{}
	default:
		return slices.Contains([]string{"6", "7", "12", "1000", "1002", "1003", "1006"}, mode)
	}
	return true
}

// edit follows a sequence that moves the cursor or erases.
func (c *Cleaner) edit(final byte, first, second int) {
	p, count := &c.page, max(1, first)
	if final == 'K' && first == 0 && c.escapes.afterColour && !c.returned && p.cursor == len(p.text) {
		return // grep and gcc follow each colour with this, which erases nothing.
	}
	defer c.noteDrawing()
	if changesRow := strings.IndexByte("ABEFHfd", final) >= 0; changesRow {
		p.dropPadding()
	}
	s := c.where()
	switch final {
	case 'A':
		p.moveTo(p.above(s, count))
	case 'B':
		p.moveTo(c.below(s, count))
	case 'S': // Scrolling up takes the cursor down the text; irb ends its lines so.
		p.moveTo(p.below(s, count, min(count, 100)))
	case 'C':
		p.moveTo(spot{s.start, s.row, s.x + count})
	case 'D':
		p.moveTo(spot{s.start, s.row, s.x - count})
	case 'E':
		p.moveTo(c.below(spot{s.start, s.row, 0}, count))
	case 'F':
		p.moveTo(p.above(spot{s.start, s.row, 0}, count))
	case 'G', '`':
		p.moveTo(spot{s.start, s.row, count - 1})
	case 'H', 'f':
		c.jump(count, max(1, second)-1)
	case 'd':
		c.jump(count, s.x)
	case 'J':
		c.eraseScreen(first)
	case 'K':
		c.eraseLine(s, first)
	case '@':
		p.splice(s, 0, count)
	case 'P':
		p.splice(s, count, 0)
	case 'X':
		p.splice(s, count, count)
	case 's':
		c.escape('7')
	case 'u':
		c.escape('8')
	}
}

func (c *Cleaner) below(s spot, rows int) spot {
	if c.display.AltScreen {
		return c.page.below(s, rows, rows)
	}
	return c.page.below(s, rows, 1)
}

// jump goes to a row of the screen. Which line of the main screen that is
// cannot be known, so it starts a new one rather than overwrite any.
func (c *Cleaner) jump(row, x int) {
	p := &c.page
	if c.display.AltScreen {
		home, ok := p.indexOf(c.home)
		if !ok {
			p.freshLine()
			home, c.home = p.cursor, p.offset()
		}
		p.moveTo(c.below(spot{start: home, x: x}, row-1))
		return
	}
	if c.row != row {
		p.freshLine()
	}
	c.row, c.saved.jumped = row, true
	s := p.where()
	p.moveTo(spot{s.start, s.row, x})
}

func (c *Cleaner) eraseScreen(part int) {
	const fromCursor, all = 0, 2
	switch p := &c.page; {
	case part == fromCursor:
		p.replace(p.cursor, len(p.text), nil)
	case part == all && c.display.AltScreen:
		p.cutAt(c.home)
	case part == all:
		p.freshLine()
	}
}

func (c *Cleaner) eraseLine(s spot, part int) {
	const fromCursor, toCursor, all = 0, 1, 2
	p, rowStart := &c.page, spot{s.start, s.row, 0}
	switch part {
	case fromCursor:
		if !p.printed || p.cursor < p.lineEnd(p.cursor) { // a full row keeps its last character
			p.eraseRight(s)
		}
		return
	case toCursor:
		p.splice(rowStart, s.x+1, s.x+1)
	case all:
		p.eraseRight(rowStart)
	}
	p.moveTo(s)
}

// Printable makes text safe to show on one line of a terminal, at most so many
// characters long.
func Printable(text string, most int) string {
	var line []rune
	for _, r := range strings.TrimSpace(text) {
		if r < ' ' || del <= r && r < 0xa0 {
			r = ' '
		}
		if r == ' ' && len(line) > 0 && line[len(line)-1] == ' ' {
			continue
		}
		if len(line) >= most {
			return string(line[:max(0, most-1)]) + "…"
		}
		line = append(line, r)
	}
	return string(line)
}
