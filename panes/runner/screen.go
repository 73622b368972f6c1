package runner

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"github.com/hinshun/vt10x"

	"cuemux/prompts"
)

// backlogLimit is how much output waits to be rendered. Scrolling text beyond
// it is dropped unrendered, since it has left the screen anyway.
const backlogLimit = 64 << 10

// secondCell is a filler after each wide character, since the emulator gives every character one
// cell.
const secondCell = '\U0010FFFD'

// screen renders the task's terminal, but only when somebody asks: an emulator
// is a hundred times slower than the log.
type screen struct {
	size     Size
	emulator vt10x.Terminal
	backlog  []byte
	// fullscreen means that the backlog has a full-screen program's drawing in it.
	fullscreen bool
}

func (s *screen) add(raw []byte, fullscreen bool) {
	if fullscreen != s.fullscreen {
		s.render()
		s.fullscreen = fullscreen
	}
	if len(s.backlog)+len(raw) > backlogLimit && !fullscreen {
		s.backlog = lastLines(s.backlog, raw, backlogLimit/2)
		return
	}
	if s.backlog = append(s.backlog, raw...); len(s.backlog) > backlogLimit {
		s.render()
	}
}

func (s *screen) render() {
	defer func() {
		if recover() != nil { // the emulator's bug must not cost the task
			s.emulator = vt10x.New(vt10x.WithSize(s.size.Columns, s.size.Rows))
		}
	}()
	if s.emulator == nil {
		s.emulator = vt10x.New(vt10x.WithSize(s.size.Columns, s.size.Rows))
	}
	cells := make([]byte, 0, len(s.backlog))
	for _, r := range string(s.backlog) {
		if r == '\n' && !s.fullscreen { // A pipe's newline has no carriage return.
			cells = append(cells, '\r')
		}
		if cells = utf8.AppendRune(cells, r); r >= utf8.RuneSelf && displaywidth.Rune(r) == 2 {
			cells = utf8.AppendRune(cells, secondCell)
		}
	}
	s.backlog = s.backlog[:0]
	_, _ = s.emulator.Write(cells)
}

func (s *screen) resize(size Size) {
	s.render()
	s.size = size
	s.emulator.Resize(s.size.Columns, s.size.Rows)
}

// cursor counts from 1.
func (s *screen) cursor() (row, column int) {
	s.render()
	at := s.emulator.Cursor()
	return at.Y + 1, at.X + 1
}

func (s *screen) rows() []string {
	s.render()
	rows := strings.Split(strings.ReplaceAll(s.emulator.String(), string(secondCell), ""), "\n")
	for i := range rows {
		rows[i] = strings.TrimRight(rows[i], " ")
	}
	return rows[:min(len(rows), s.size.Rows)]
}

func (s *screen) text() string { return strings.TrimRight(strings.Join(s.rows(), "\n"), "\n") }

// replay returns the output that brings a new viewer to this screen, without
// its colours.
func (s *screen) replay(display prompts.Display) string {
	rows := s.rows()
	row, column := s.cursor()
	text := fmt.Sprintf("%s\x1b[%dG", strings.Join(rows[:row], "\r\n"), column)
	if display.AltScreen {
		text = fmt.Sprintf("\x1b[?1049h\x1b[H%s\x1b[%d;%dH", strings.Join(rows, "\r\n"), row, column)
	}
	if display.AppCursor {
		text += "\x1b[?1h"
	}
	if display.BracketedPaste {
		text += "\x1b[?2004h"
	}
	return text
}
