package tmux

import (
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// View is a pane's text around its cursor, with wrapped lines joined.
type View struct {
	Pane  Pane
	Above []string
	// Line is the cursor's line up to the cursor, and Rest what follows in its row.
	Line, Rest string
}

// View reads a pane with so many lines of its history, or if negative, all.
func (s Server) View(ctx context.Context, target string, history int) (View, error) {
	return s.view(ctx, target, history)
}

// view runs the commands in first, which must print nothing, in the same call.
func (s Server) view(ctx context.Context, target string, history int, first ...Command) (View, error) {
	// display-message succeeds for any target; capture-pane then fails for a bad one.
	reply, err := s.Run(ctx, append(first,
		Command{"display-message", "-p", "-t", target, paneFormat()},
		capture{pane: target}.command(),
		capture{pane: target, history: history, join: true}.command())...)
	if err != nil {
		return View{}, err
	}
	pane, text, err := cutPane(reply)
	if err != nil {
		return View{}, err
	}
	return viewOf(pane, text)
}

// viewOf reads the screen's rows, which the cursor counts in, followed by the
// joined lines. The two agree in everything but white space.
func viewOf(pane Pane, text string) (View, error) {
	rows := strings.SplitN(text, "\n", pane.Height+1)
	if len(rows) <= pane.Height || pane.CursorY >= pane.Height {
		return View{}, fmt.Errorf("tmux gave too few rows of pane %s", pane.ID)
	}
	view := View{Pane: pane}
	view.Line, view.Rest = cutAtColumn(rows[pane.CursorY], pane.CursorX)
	// Take the characters of the cursor's row and those below it off the end of the
	// joined text. What remains is above the cursor's row.
	joined := rows[pane.Height]
	fromCursorRow := strings.Join(rows[pane.CursorY:pane.Height], "")
	for range utf8.RuneCountInString(strings.Join(strings.Fields(fromCursorRow), "")) {
		joined = strings.TrimRightFunc(joined, unicode.IsSpace)
		_, size := utf8.DecodeLastRuneInString(joined)
		joined = joined[:len(joined)-size]
	}
	if strings.TrimSpace(rows[pane.CursorY]) == "" {
		joined = strings.TrimRightFunc(joined, unicode.IsSpace) + "\n"
	}
	view.Above = strings.Split(joined, "\n")
	last := len(view.Above) - 1
	// What is left of the last line wrapped into the cursor's row.
	if start := view.Above[last]; strings.TrimSpace(start) != "" {
		view.Line = start + strings.TrimLeft(view.Line, " ")
	}
	view.Above = view.Above[:last]
	if strings.HasPrefix(pane.version, "3.2") {
		for i, line := range view.Above {
			view.Above[i] = unpadded(line, max(1, pane.Width))
		}
	}
	return view, nil
}

// unpadded drops the spaces with which tmux 3.2a fills a joined line up to a
// quarter, a half or all of the width.
func unpadded(line string, width int) string {
	if strings.HasSuffix(line, " ") {
		text, end := strings.TrimRight(line, " "), displaywidth.String(line)%width
		// A shell fills the row itself, after its mark for a missing newline.
		marked := strings.TrimRight(text, "%#⏎") != text
		if end == width/4 || end == width/2 || end == 0 && !marked {
			return text
		}
	}
	return line
}

func cutAtColumn(row string, column int) (before, after string) {
	reached := 0
	for at, r := range row {
		width := displaywidth.Rune(r)
		if r == '\t' {
			width = 8 - reached%8
		}
		if reached += width; reached > column {
			return row[:at], row[at:]
		}
	}
	return row + strings.Repeat(" ", column-reached), ""
}
