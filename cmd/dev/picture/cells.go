package main

import (
	"fmt"
	"strconv"
	"strings"
)

const background, foreground = "#16181d", "#d8dce4"

// palette is the terminal's theme: its first eight colours, and the bright ones.
var palette = [8]string{"#16181d", "#f07178", "#98d982", "#f2cc60", "#79b0ff", "#d2a0ff", "#6fd3de", "#d8dce4"}

// pen is how a cell is drawn. An empty colour is the default one.
type pen struct {
	ink, paper  string
	bold, faint bool
}

// cell is one column of a row. The scene has no wide characters.
type cell struct {
	char rune
	pen
}

// parseScreen reads what `tmux capture-pane -e` prints.
func parseScreen(capture string) (rows [][]cell) {
	var p pen
	for line := range strings.Lines(capture) {
		var row []cell
		for i, piece := range strings.Split(strings.TrimSuffix(line, "\n"), "\x1b[") {
			if i > 0 {
				var codes string
				codes, piece, _ = strings.Cut(piece, "m")
				p = p.after(codes)
			}
			for _, char := range piece {
				row = append(row, cell{char, p})
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func (p pen) after(codes string) pen {
	for list := strings.Split(codes, ";"); len(list) > 0; list = list[1:] {
		code, _ := strconv.Atoi(list[0])
		colour := &p.ink
		if code/10 == 4 {
			colour = &p.paper
		}
		switch {
		case code == 0:
			p = pen{}
		case code == 1:
			p.bold = true
		case code == 2:
			p.faint = true
		case code/10 != 3 && code/10 != 4:
		case code%10 == 9:
			*colour = ""
		case code%10 < 8:
			*colour = palette[code%10]
		case len(list) >= 3:
			index, _ := strconv.ParseUint(list[2], 10, 8)
			*colour, list = indexed(int(index)), list[2:]
		}
	}
	return p
}

// indexed returns one of xterm's 256 colours.
func indexed(index int) string {
	switch {
	case index < 16:
		return palette[index%8]
	case index >= 232:
		return fmt.Sprintf("#%02[1]x%02[1]x%02[1]x", 8+10*(index-232))
	}
	levels := [6]int{0, 95, 135, 175, 215, 255}
	index -= 16
	return fmt.Sprintf("#%02x%02x%02x", levels[index/36], levels[index/6%6], levels[index%6])
}
