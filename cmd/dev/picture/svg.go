package main

import (
	"cmp"
	"fmt"
	"html"
	"strings"
)

// Sizes in pixels.
const cellWidth, cellHeight, margin, titleBar, gap = 8, 18, 12, 30, 14

// strokes draws the characters that must join up, whatever the reader's font,
// each from the top left of its cell.
var strokes = map[rune]struct {
	path  string
	width int
}{
	'─': {"m0 9.5h8", 1}, '│': {"m4.5 0v18", 1}, '━': {"m0 9.5h8", 3}, '▌': {"m2 1v16", 4},
	'╭': {"m8 9.5q-3.5 0-3.5 4v4.5", 1}, '╮': {"m0 9.5q4.5 0 4.5 4v4.5", 1},
	'╰': {"m8 9.5q-3.5 0-3.5-4v-5.5", 1}, '╯': {"m0 9.5q4.5 0 4.5-4v-5.5", 1},
}

// window is a terminal in the picture.
type window struct {
	title string
	rows  [][]cell
}

// drawSVG stacks the windows.
func drawSVG(columns int, windows ...window) string {
	var body strings.Builder
	width, top := columns*cellWidth+2*margin, 0
	for _, w := range windows {
		height := titleBar + len(w.rows)*cellHeight + margin
		fmt.Fprintf(&body, `<rect y="%d" width="%d" height="%d" rx="8" fill="%s"/>`, top, width, height, background)
		for i := range 3 {
			fmt.Fprintf(&body, `<circle cx="%d" cy="%d" r="5" fill="#3d424d"/>`, 20+16*i, top+15)
		}
		fmt.Fprintf(&body, `<text x="%d" y="%d" fill="#8a909c" font-size="12" text-anchor="middle">%s</text>`+"\n", width/2, top+19, html.EscapeString(w.title))
		for i, row := range w.rows {
			drawRow(&body, row, top+titleBar+i*cellHeight)
		}
		top += height + gap
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="Menlo,'DejaVu Sans Mono',Consolas,monospace" font-size="13.3">`+"\n%s</svg>\n", width, top-gap, &body)
}

// drawRow places each word by itself, so that no font can shift a column.
func drawRow(out *strings.Builder, row []cell, y int) {
	for column, run := range runs(row, func(a, b cell) bool { return a.paper == b.paper }) {
		if paper := run[0].paper; paper != "" {
			fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, margin+column*cellWidth, y, len(run)*cellWidth, cellHeight, paper)
		}
	}
	isPlain := func(c cell) bool { return c.char > ' ' && c.char < 0x7f }
	for column, run := range runs(row, func(a, b cell) bool { return a == b || a.pen == b.pen && isPlain(a) && isPlain(b) }) {
		first, x := run[0], margin+column*cellWidth
		ink, looks := cmp.Or(first.ink, foreground), ""
		if first.faint {
			looks = ` opacity=".55"`
		}
		stroke, drawn := strokes[first.char]
		var text strings.Builder
		for i, c := range run {
			if drawn {
				fmt.Fprintf(&text, "M%d %d%s", x+i*cellWidth, y, stroke.path)
			} else {
				text.WriteRune(c.char)
			}
		}
		if first.bold {
			looks += ` font-weight="bold"`
		}
		if drawn {
			fmt.Fprintf(out, `<path d="%s" fill="none" stroke="%s" stroke-width="%d"%s/>`, &text, ink, stroke.width, looks)
		} else if first.char != ' ' {
			fmt.Fprintf(out, `<text x="%d" y="%d" fill="%s"%s>%s</text>`, x, y+14, ink, looks, html.EscapeString(text.String()))
		}
	}
	out.WriteString("\n")
}

// runs yields the stretches of cells that belong together, with their columns.
func runs(row []cell, together func(a, b cell) bool) func(func(int, []cell) bool) {
	return func(yield func(int, []cell) bool) {
		for start, end := 0, 1; start < len(row); end++ {
			if end == len(row) || !together(row[end-1], row[end]) {
				if !yield(start, row[start:end]) {
					return
				}
				start = end
			}
		}
	}
}
