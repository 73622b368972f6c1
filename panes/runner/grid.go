package runner

import (
	"strings"

	"github.com/hinshun/vt10x"
)

// Grid is a task's rendered screen.
type Grid struct {
	Size Size `json:"size"`
	// Rows lack their trailing spaces. Wrapped marks each that continues in the next.
	Rows    []string `json:"rows"`
	Wrapped []bool   `json:"wrapped"`
	// Row and Column are the cursor's cell, counted from 0. Before is the text of
	// its row up to there.
	Row          int    `json:"row"`
	Column       int    `json:"column"`
	Before       string `json:"before"`
	CursorHidden bool   `json:"cursor_hidden,omitempty"`
}

// wrapsOn is a bit of vt10x.Glyph.Mode, which that package does not export.
const wrapsOn = 1 << 6

func (s *screen) grid() *Grid {
	rows := s.rows()
	g := &Grid{Size: s.size, Rows: rows, CursorHidden: !s.emulator.CursorVisible()}
	g.Row, g.Column = s.emulator.Cursor().Y, s.emulator.Cursor().X
	for y := range g.Rows {
		g.Wrapped = append(g.Wrapped, s.emulator.Cell(s.size.Columns-1, y).Mode&wrapsOn != 0)
	}
	g.Before = textOf(s.cells(g.Row)[:g.Column])
	return g
}

func (s *screen) cells(y int) []vt10x.Glyph {
	row := make([]vt10x.Glyph, s.size.Columns)
	for x := range row {
		row[x] = s.emulator.Cell(x, y)
	}
	return row
}

func textOf(cells []vt10x.Glyph) string {
	var text strings.Builder
	for _, cell := range cells {
		if cell.Char != secondCell {
			text.WriteRune(cell.Char)
		}
	}
	return text.String()
}
