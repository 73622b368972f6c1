package prompts

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// Reach is how many bytes before the end of clean text a redraw can change.
// What lies further back is settled for good.
const Reach = 32 << 10

// page is clean text with a cursor. Its lines are unwrapped, but the cursor
// moves by the terminal's rows, as the program that sends the moves counts them.
type page struct {
	text []byte
	// base is the offset of text[0] in the whole output, and longest the greatest
	// length that the output has had.
	base, longest int64
	// changed is the first index of text that differs from what was last taken.
	changed int
	// The cursor is pad columns beyond the index cursor.
	cursor, pad int
	// printed means that the cursor got there by printing, so at the right
	// margin it has not yet wrapped.
	printed bool
	// width is the terminal's; 0 means that nothing wraps.
	width int
}

// floor returns the first index that is not settled. It depends on the output
// alone, never on when the text was taken.
func (p *page) floor() int {
	at := int(max(0, p.longest-Reach-p.base))
	for at < len(p.text) && !utf8.RuneStart(p.text[at]) {
		at++
	}
	return min(at, len(p.text))
}

// replace is the one way in which text changes.
func (p *page) replace(from, to int, with []byte) {
	if from == len(p.text) {
		p.text = append(p.text, with...)
	} else {
		p.text = slices.Replace(p.text, from, to, with...)
	}
	p.changed = min(p.changed, from)
	p.longest = max(p.longest, p.base+int64(len(p.text)))
}

// lineStart returns where the line that holds the index begins, unless that is
// out of reach.
func (p *page) lineStart(at int) (start int, ok bool) {
	floor := p.floor()
	if at < floor {
		return at, false
	}
	if i := bytes.LastIndexByte(p.text[floor:at], '\n'); i >= 0 {
		return floor + i + 1, true
	}
	return floor, p.longest <= Reach
}

func (p *page) lineEnd(at int) int {
	if i := bytes.IndexByte(p.text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(p.text)
}

func advance(column int, r rune) int {
	switch {
	case r == '\t':
		return column + 8 - column%8
	case r < utf8.RuneSelf:
		return column + 1
	}
	return column + displaywidth.Rune(r)
}

func columns(text []byte) (column int) {
	for _, r := range string(text) {
		column = advance(column, r)
	}
	return column
}

// index finds a column in a line, and how far beyond the line's end it lies.
func (p *page) index(start, column int) (at, beyond int) {
	reached := 0
	for at = start; at < len(p.text) && p.text[at] != '\n'; {
		r, size := utf8.DecodeRune(p.text[at:])
		next := advance(reached, r)
		if next > column {
			return at, 0
		}
		at, reached = at+size, next
	}
	return at, column - reached
}

// spot is a position on the page, in the terminal's rows and columns.
type spot struct {
	start  int // of the line
	row, x int // within the line
}

// where locates the cursor. A line too long to redraw is ended first, so that
// nothing of it is lost.
func (p *page) where() spot {
	start, ok := p.lineStart(p.cursor)
	if !ok {
		p.freshLine()
		return spot{start: p.cursor}
	}
	column := columns(p.text[start:p.cursor]) + p.pad
	if p.width == 0 {
		return spot{start, 0, column}
	}
	if p.printed && column > 0 && column%p.width == 0 {
		column--
	}
	return spot{start, column / p.width, column % p.width}
}

func (p *page) moveTo(s spot) {
	const widest = 1000
	limit := widest + columns(p.text[s.start:p.lineEnd(s.start)])
	if p.width > 0 {
		limit = p.width - 1
	}
	p.cursor, p.pad = p.index(s.start, s.row*p.width+max(0, min(s.x, limit)))
	p.printed = false
}

func (p *page) lastRow(start int) int {
	if p.width == 0 {
		return 0
	}
	return max(0, columns(p.text[start:p.lineEnd(start)])-1) / p.width
}

func (p *page) above(s spot, rows int) spot {
	for ; rows > 0; rows-- {
		if s.row > 0 {
			s.row--
		} else if start, ok := p.lineStart(s.start - 1); ok {
			s.start, s.row = start, p.lastRow(start)
		} else {
			break
		}
	}
	return s
}

// below returns the spot so many rows under s. It appends at most grow lines to get there.
func (p *page) below(s spot, rows, grow int) spot {
	for ; rows > 0; rows-- {
		if s.row < p.lastRow(s.start) {
			s.row++
			continue
		}
		end := p.lineEnd(s.start)
		if end == len(p.text) {
			if grow--; grow < 0 {
				break
			}
			p.replace(end, end, []byte{'\n'})
		}
		s.start, s.row = end+1, 0
	}
	return s
}

// freshLine puts the cursor on an empty last line.
func (p *page) freshLine() {
	end := len(p.text)
	if end > 0 && p.text[end-1] != '\n' || end == 0 && p.base > 0 {
		p.replace(end, end, []byte{'\n'})
	}
	p.cursor, p.pad, p.printed = len(p.text), 0, false
}

// write prints at the cursor.
func (p *page) write(text []byte) {
	for len(text) > 0 && (p.cursor < len(p.text) || p.pad > 0) {
		_, size := utf8.DecodeRune(text)
		p.overwrite(text[:size])
		text = text[size:]
	}
	if len(text) > 0 {
		p.replace(p.cursor, p.cursor, text)
		p.cursor, p.printed = len(p.text), true
	}
}

func (p *page) overwrite(char []byte) {
	r, _ := utf8.DecodeRune(char)
	if r == '\n' {
		s := p.below(p.where(), 1, 1)
		p.moveTo(spot{s.start, s.row, 0})
		return
	}
	if p.cursor < p.floor() {
		p.freshLine()
	}
	if p.pad > 0 {
		char = append(bytes.Repeat([]byte{' '}, p.pad), char...)
		p.pad = 0
	}
	end := p.cursor
	if end < len(p.text) && p.text[end] != '\n' && advance(0, r) > 0 {
		if r == '\t' {
			s := p.where()
			p.moveTo(spot{s.start, s.row, advance(s.x, r)})
			return
		}
		_, size := utf8.DecodeRune(p.text[end:])
		end += size
	}
	p.replace(p.cursor, end, char)
	p.cursor, p.printed = p.cursor+len(char), true
}

// eraseRight clears from s to the end of its row, and leaves the cursor at s.
func (p *page) eraseRight(s spot) {
	from, _ := p.index(s.start, s.row*p.width+s.x)
	if s.row < p.lastRow(s.start) {
		to, _ := p.index(s.start, (s.row+1)*p.width)
		p.replace(from, to, []byte{'\n'})
	} else {
		p.replace(from, p.lineEnd(from), nil)
	}
	p.moveTo(s)
}

// dropPadding removes the spaces at the end of the cursor's line, with which a
// program that draws a screen has blanked it. The cursor keeps its column, and the
// line its number of rows.
func (p *page) dropPadding() {
	end := p.lineEnd(p.cursor)
	start, inReach := p.lineStart(p.cursor)
	if !inReach || end == start || p.text[end-1] != ' ' {
		return
	}
	from := start + len(bytes.TrimRight(p.text[start:end], " "))
	if row := p.lastRow(start); row > 0 {
		secondCell, _ := p.index(start, row*p.width+1)
		from = max(from, secondCell)
	}
	p.replace(from, end, nil)
	if p.cursor > from {
		p.cursor, p.pad = from, p.pad+p.cursor-from
	}
}

// splice replaces count columns at s with so many blanks.
func (p *page) splice(s spot, count, blanks int) {
	from, _ := p.index(s.start, s.row*p.width+s.x)
	to, _ := p.index(s.start, s.row*p.width+s.x+count)
	if to == p.lineEnd(to) {
		blanks = 0
	}
	p.replace(from, to, bytes.Repeat([]byte{' '}, blanks))
	p.moveTo(s)
}

// cutAt drops everything from an offset of the whole output on, if it is in reach.
func (p *page) cutAt(offset int64) {
	if at, ok := p.indexOf(offset); ok {
		p.replace(at, len(p.text), nil)
		p.cursor, p.pad, p.printed = at, 0, false
	} else {
		p.freshLine()
	}
}

func (p *page) indexOf(offset int64) (at int, ok bool) {
	at = int(offset - p.base)
	return at, at >= p.floor() && (at == len(p.text) || at < len(p.text) && utf8.RuneStart(p.text[at]))
}

// lastLine returns the line that is being written, and its index, if the cursor
// is at the end of the text.
func (p *page) lastLine() (line []byte, start int, ok bool) {
	if p.cursor < len(p.text) {
		return nil, 0, false
	}
	start, ok = p.lineStart(p.cursor)
	return p.text[start:], start, ok
}

func (p *page) offset() int64 { return p.base + int64(p.cursor) }
