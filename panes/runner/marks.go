package runner

import (
	"strings"

	"github.com/hinshun/vt10x"
)

// The marks of Client.MarkedScreen. They are inserted, so no text is lost.
const highlightStart, highlightEnd, cursorMark = "«", "»", "‸"

// markedText is the screen's text with marks, and a legend for those that it uses.
func (s *screen) markedText() string {
	s.render()
	cells := make([][]vt10x.Glyph, s.size.Rows)
	for y := range cells {
		cells[y] = s.cells(y)
	}
	ordinary := ordinaryBackgrounds(cells)
	cursor := s.emulator.Cursor()
	var rows []string
	var anyHighlight, anyCursor bool
	for y, row := range cells {
		cursorAt := -1
		// At the start of an empty row, the cursor tells nothing.
		if y == cursor.Y && s.emulator.CursorVisible() && (cursor.X > 0 || strings.TrimSpace(textOf(row)) != "") {
			cursorAt, anyCursor = cursor.X, true
		}
		highlighted := highlights(row, ordinary)
		anyHighlight = anyHighlight || len(highlighted) > 0
		rows = append(rows, markRow(row, highlighted, cursorAt))
	}
	var legend []string
	if anyHighlight {
		legend = append(legend, highlightStart+"…"+highlightEnd+" is highlighted")
	}
	if anyCursor {
		legend = append(legend, cursorMark+" is the cursor")
	}
	text := strings.TrimRight(strings.Join(rows, "\n"), "\n")
	if len(legend) > 0 {
		text += "\n(" + strings.Join(legend, ", ") + ")"
	}
	return text
}

// ordinaryBackgrounds returns the colours that fill three rows or more, as a
// dialog's box and its backdrop do. A selection is one or two rows high.
func ordinaryBackgrounds(cells [][]vt10x.Glyph) map[vt10x.Color]bool {
	const leastRows = 3
	ordinary := map[vt10x.Color]bool{vt10x.DefaultBG: true}
	for x := range cells[0] {
		run := 0
		for y := range cells {
			if y > 0 && cells[y][x].BG != cells[y-1][x].BG {
				run = 0
			}
			if run++; run == leastRows {
				ordinary[cells[y][x].BG] = true
			}
		}
	}
	return ordinary
}

// span is the cells of a row from start up to end.
type span struct{ start, end int }

// highlights returns the text of a row that stands on an unusual background,
// without the blanks around it. Reverse video counts as a background.
func highlights(row []vt10x.Glyph, ordinary map[vt10x.Color]bool) (found []span) {
	open := false
	for x, cell := range row {
		switch {
		case ordinary[cell.BG]:
			open = false
		case cell.Char == ' ':
		case open:
			found[len(found)-1].end = x + 1
		default:
			found, open = append(found, span{x, x + 1}), true
		}
	}
	return found
}

// markRow takes -1 for a row without the cursor.
func markRow(row []vt10x.Glyph, highlighted []span, cursorAt int) string {
	var text strings.Builder
	for x := range row {
		if len(highlighted) > 0 && x == highlighted[0].start {
			text.WriteString(highlightStart)
		}
		if x == cursorAt {
			text.WriteString(cursorMark)
		}
		text.WriteString(textOf(row[x : x+1]))
		if len(highlighted) > 0 && x == highlighted[0].end-1 {
			text.WriteString(highlightEnd)
			highlighted = highlighted[1:]
		}
	}
	return strings.TrimRight(text.String(), " ")
}
