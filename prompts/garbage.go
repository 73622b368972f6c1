package prompts

import "unicode/utf8"

// garbage counts control bytes and invalid UTF-8, to detect binary output. In such output a
// carriage return, a backspace or an escape must not be obeyed: it would erase the text around it,
// and garble a person's pane.
type garbage struct {
	// until is the offset at which the counts expire, unless another such byte comes.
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

// inBinary reports whether the output is binary at this point. Text in another encoding is not,
// since it has no control bytes. Nor is the padding that some programs send a terminal.
func (c *Cleaner) inBinary() bool {
	const least = 5
	g := &c.garbage
	return g.controls > 0 && g.controls+g.invalid >= least && c.page.offset() < g.until && (c.isPipe() || g.invalid > 1 && !c.display.AltScreen)
}
