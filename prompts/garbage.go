package prompts

import "unicode/utf8"

// garbage follows the bytes that no text has. Among them, one that happens to be
// a carriage return, a backspace or an escape must not be obeyed: it would eat
// the text around it, and garble a person's pane.
type garbage struct {
	// until is the offset up to which the last such byte counts.
	until             int64
	controls, invalid int
}

// noteGarbage takes a control byte, or utf8.RuneSelf for a byte that is no UTF-8.
func (c *Cleaner) noteGarbage(b byte) {
	const near, within = 16, 256
	g, at := &c.garbage, c.page.offset()
	if at >= g.until {
		*g = garbage{}
	}
	switch b {
	case esc, '\r', '\b', bel:
		return
	case utf8.RuneSelf:
		g.invalid++
	default:
		g.controls++
	}
	if g.until = at + near; c.inBinary() {
		g.until = at + within
	}
}

// inBinary leaves out text in another encoding, which has no control bytes, and
// the padding that some programs send a terminal.
func (c *Cleaner) inBinary() bool {
	const least = 5
	g := &c.garbage
	return g.controls > 0 && g.controls+g.invalid >= least && c.page.offset() < g.until && (c.isPipe() || g.invalid > 1 && !c.display.AltScreen)
}
