package prompts

import (
	"bytes"
	"slices"
)

// A carriage return inside a line either redraws it, as a progress bar does, or is
// data, as from a file with other line ends. Only the whole line tells which. So
// each frame replaces the one before at once, which keeps prompts and live output
// right, and the replaced frames come back at the line's end if they were data.

const (
	// maxHeld is how many bytes of replaced frames are judged together.
	maxHeld = 16 << 10
	// maxFrame is longer than any line that a program redraws.
	maxFrame = 1 << 10
)

// frames holds the earlier versions of the last line, each of which a carriage return replaced.
type frames struct {
	// open means that a carriage return has replaced text of the line, or opened it.
	open bool
	held [][]byte
	size int
	// leading means that the line began with a carriage return.
	leading bool
	// pauses counts the frames that stayed on show for a while.
	pauses int
	// drawnAt is one past the offset at which the program last moved the cursor or erased.
	drawnAt int64
}

// ending is why frames are being judged.
type ending int

const (
	atNewline ending = iota
	atEnd
	atLimit
)

// Pause says that the output stood still before next, which is about to be written.
// A frame that a person had time to see is a sign of a redraw.
func (c *Cleaner) Pause(next []byte) {
	if c.returned || bytes.HasPrefix(next, []byte("\r")) {
		c.frames.pauses++
	}
}

// noteDrawing marks the line as one on which the program steers the cursor, so
// that its carriage returns are no data.
func (c *Cleaner) noteDrawing() { c.frames = frames{drawnAt: c.page.offset() + 1} }

// plainLine returns the last line and its index, unless a program draws or edits it.
func (c *Cleaner) plainLine() (line []byte, start int, ok bool) {
	line, start, ok = c.page.lastLine()
	editing := c.display.AltScreen || !c.isPipe() && (c.display.BracketedPaste || c.display.HiddenCursor || c.page.lastRow(start) > 0)
	return line, start, ok && !editing && c.frames.drawnAt <= c.page.base+int64(start)
}

// startFrame acts on a carriage return that text follows.
func (c *Cleaner) startFrame() {
	f := &c.frames
	if line, _, ok := c.plainLine(); !ok {
		*f = frames{drawnAt: f.drawnAt}
	} else if len(line) == 0 && !f.open {
		f.open, f.leading = true, true
	} else {
		if f.size > maxHeld {
			c.endFrames(atLimit)
			line, _, _ = c.page.lastLine()
		}
		f.open, f.held, f.size = true, append(f.held, bytes.Clone(line)), f.size+len(line)+1
		if c.doubled { // an empty row
			f.held = append(f.held, nil)
		}
	}
	if s := c.where(); !c.display.AltScreen && s.row == c.page.lastRow(s.start) {
		c.page.eraseRight(s)
	}
}

// writeFrame writes text up to the end of its line, and returns the rest.
func (c *Cleaner) writeFrame(text []byte) (rest []byte) {
	frame, _, ends := bytes.Cut(text, []byte("\n"))
	if line, _, _ := c.page.lastLine(); len(line)+len(frame) > maxFrame && c.frames.open {
		c.restore(c.frames.data(nil, atLimit), atLimit)
		c.frames = frames{}
	}
	if !ends {
		return text
	}
	c.page.write(frame)
	c.endFrames(atNewline)
	return text[len(frame):]
}

// endFrames puts back what carriage returns have replaced, if it was data.
func (c *Cleaner) endFrames(why ending) {
	f := &c.frames
	line, start, plain := c.plainLine()
	// A terminal puts a carriage return of its own before each newline.
	returned := c.returned && (c.isPipe() || c.doubled || why == atEnd)
	var data []byte
	if plain && len(f.held) > 0 {
		data = f.data(line, why)
	}
	if why != atLimit && plain && returned {
		inDiff := why == atNewline && c.inDiff(line, start)
		unexplained := why == atEnd && c.isPipe() && !f.open && len(bytes.TrimSpace(line)) > 0 && !showsProgress(line)
		if inDiff || unexplained || bytes.HasSuffix(data, picture('\r')) {
			c.page.write(picture('\r'))
		}
	}
	if c.restore(data, why); why == atLimit {
		f.held, f.size = nil, 0
	} else {
		c.frames, c.returned = frames{drawnAt: f.drawnAt}, c.returned && why == atEnd
	}
}

// restore puts text before the last line. If that line goes on, the text gets one
// of its own, where the next frame cannot replace it.
func (c *Cleaner) restore(data []byte, why ending) {
	p := &c.page
	if _, start, ok := p.lastLine(); ok && len(data) > 0 {
		if why == atLimit && !bytes.HasSuffix(data, []byte("\n")) {
			data = append(data, '\n')
		}
		p.replace(start, start, data)
		p.cursor = len(p.text)
	}
}

// data returns the parts of the replaced frames that must be kept. last is the frame that shows
// now.
func (f *frames) data(last []byte, why ending) (kept []byte) {
	all := append(slices.Clip(f.held), last)
	redraws := f.areRedraws(all, why)
	for i, frame := range f.held {
		if !redraws {
			kept = append(append(kept, frame...), picture('\r')...)
		} else if extra := overhang(frame, all[i+1]); len(extra) > 0 {
			kept = append(append(kept, extra...), '\n')
		}
	}
	return kept
}

// areRedraws reports whether the frames redraw one line. In doubt they count as data, since
// keeping a frame costs a few words and dropping one may cost the result.
func (f *frames) areRedraws(all [][]byte, why ending) bool {
	const enoughPauses, cheapToKeep = 2, 2 << 10
	blank, progress, replaced := 0, 0, 0
	for _, frame := range all[:len(all)-1] {
		switch {
		case len(frame) == 0:
			continue
		case len(bytes.TrimSpace(frame)) == 0:
			blank++
		case showsProgress(frame):
			progress++
		}
		replaced++
	}
	mostlyProgress := 2*(progress+blank) >= replaced
	// atOnce means that the frames came together, and are cheap to keep.
	atOnce := f.pauses == 0 && !f.leading && f.size <= cheapToKeep
	switch {
	case f.pauses >= enoughPauses, f.leading && mostlyProgress, blank > 0 && wipes(all):
		return true
	case joinsFields(all) && (len(all) == 2 || !mostlyProgress), isTable(all), atOnce && namesDiffer(all):
		return false
	}
	// A counter that nobody could have watched is as likely a file's numbered rows, unless its label tells.
	return mostlyProgress || (f.leading || why == atNewline && (!atOnce || counterLabel().Match(all[0]))) && onlyCounts(all)
}
