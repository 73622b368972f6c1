package dashboard

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/panes/tmux"
	"cuemux/prompts"
)

// drawing is all that an entry's lines depend on.
type drawing struct {
	row
	output *output
	width  int
}

func (r row) isFailure() bool    { return r.state.Mark == tmux.FailedMark }
func (r row) isFullscreen() bool { return r.state.Word == string(prompts.Fullscreen) }

// draw returns the command and its output. A failure or a question has a heavy
// bar in its colour beside all of them, so that it shows wherever the view stands.
func (e *entry) draw(width int) []string {
	now := drawing{e.row, e.output, width}
	if e.lines != nil && e.drawn == now {
		return e.lines
	}
	bar := display.Faint.On("│ ")
	if e.isFailure() || e.state.NeedsPerson() {
		bar = e.state.Style.On("┃ ")
	}
	e.lines, e.drawn = e.heading(width), now
	if e.output == nil {
		return e.lines
	}
	if e.output.isCut {
		e.lines = append(e.lines, bar+display.Faint.On("… l shows the whole log"))
	}
	for _, line := range e.output.lines {
		for part := range strings.SplitSeq(ansi.Hardwrap(line, max(1, width-2), true), "\n") {
			e.lines = append(e.lines, bar+part)
		}
	}
	return e.lines
}

// heading wraps a long command beside its state and times.
func (r row) heading(width int) (lines []string) {
	const mostRows, leastDetail = 3, 12
	status := display.Faint.On(r.times(false))
	if width >= 64 {
		status += display.Faint.On("  " + clock(r.started))
	}
	if r.state.Mark != tmux.PassedMark {
		status = r.state.Style.On(r.state.Word) + "  " + status
	}
	room := max(1, width-4-ansi.StringWidth(status))
	parts := strings.Split(ansi.Wrap(r.title, room, ""), "\n")
	if len(parts) > mostRows {
		parts = append(parts[:mostRows-1], ansi.Truncate(parts[mostRows-1], room-1, "")+"…")
	}
	for i, part := range parts {
		text := display.Bold.On(part)
		if i == len(parts)-1 && r.detail != "" && ansi.StringWidth(part)+leastDetail <= room {
			text += "  " + display.Faint.On(r.detail)
		}
		if i == 0 {
			lines = append(lines, r.state.Style.On(r.state.Mark)+" "+display.Fit(text, room)+"  "+status)
		} else {
			lines = append(lines, "  "+display.Fit(text, room))
		}
	}
	return lines
}

func clock(when time.Time) string {
	if when = when.Local(); when.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		return when.Format("Jan _2")
	}
	return when.Format("15:04")
}

// end returns the entry and line at which the view must begin to finish with the last line.
func (t *transcript) end(width, height int) (at, line int) {
	for at = len(t.entries) - 1; at >= 0; at-- {
		height -= len(t.entries[at].draw(width))
		if height <= 0 {
			return at, -height
		}
	}
	return 0, 0
}

// top returns the entry and its line that are shown first.
func (t *transcript) top(width, height int) (at, line int) {
	if t.place == nil {
		return t.end(width, height)
	}
	return t.index(t.place.of), min(t.place.line, len(t.place.of.draw(width))-1)
}

// draw returns the view below one extra line. If the view begins inside a command's output,
// that line names the command.
func (t *transcript) draw(width, height int) []string {
	at, line := t.top(width, height)
	lines := []string{""}
	if first := t.entries[at]; line > 0 {
		lines[0] = first.draw(width)[0]
	}
	for _, e := range t.entries[at:] {
		lines = append(lines, e.draw(width)[line:]...)
		line = 0
		if len(lines) > height {
			break
		}
	}
	return padded(lines, height+1)
}

// moveTo begins the view at a line of an entry. A line that is negative or too large counts on
// into the neighbouring entries. On reaching the end, the view follows again.
func (t *transcript) moveTo(at, line, width, height int) {
	for ; line < 0 && at > 0; at-- {
		line += len(t.entries[at-1].draw(width))
	}
	for ; at < len(t.entries)-1 && line >= len(t.entries[at].draw(width)); at++ {
		line -= len(t.entries[at].draw(width))
	}
	t.place = &place{t.entries[at], max(0, line)}
	if lastAt, lastLine := t.end(width, height); at > lastAt || at == lastAt && t.place.line >= lastLine {
		t.place = nil
		if t.hasNewer {
			t.place = &place{t.entries[lastAt], lastLine}
		}
	}
}

// current returns the command that keys act on: the last, or when scrolled back, the first that shows.
func (t *transcript) current() row {
	if t.place != nil {
		return t.place.of.row
	}
	return t.entries[len(t.entries)-1].row
}

// pressInTranscript handles a key while the transcript shows.
func (m *model) pressInTranscript(key string) tea.Cmd {
	t := m.transcript
	if len(t.entries) == 0 {
		return nil
	}
	width, height := m.room()
	at, line := t.top(width, height)
	// before holds the commands whose first line is above the view.
	before := t.entries[:at+min(line, 1)]
	switch key {
	case "up", "k":
		t.moveTo(at, line-1, width, height)
	case "down", "j":
		t.moveTo(at, line+1, width, height)
	case "pgup", "b":
		t.moveTo(at, line-max(1, height-1), width, height)
	case "pgdown", "space":
		t.moveTo(at, line+max(1, height-1), width, height)
	case "left", "[":
		t.moveTo(max(0, len(before)-1), 0, width, height)
	case "right", "]":
		t.moveTo(at, len(t.entries[at].draw(width)), width, height)
	case "e":
		for i, e := range slices.Backward(before) {
			if e.isFailure() {
				t.moveTo(i, 0, width, height)
				return nil
			}
		}
		t.moveTo(0, 0, width, height)
		m.notice = "no earlier failure"
		if t.hasOlder {
			m.notice = "no failure back to here; e looks further"
		}
	case "home", "g":
		t.moveTo(0, 0, width, height)
		t.wantsStart = t.hasOlder
	case "end", "G", "f", "esc":
		t.place, t.wantsStart = nil, false
	case "l":
		return m.showLog(t.current())
	case "enter":
		if asking, some := m.asking(); asking.question != nil {
			m.answer = &answer{of: asking}
			return nil
		} else if some {
			return m.enter(asking)
		}
		return m.enter(t.current())
	}
	return nil
}

// asking returns the first row that needs the person.
func (m *model) asking() (row, bool) {
	if len(m.rows) > 0 && m.rows[0].section == needsYou {
		return m.rows[0], true
	}
	return row{}, false
}

// transcriptFooter shows a question, which may be far from the view, in place of the keys.
func (m *model) transcriptFooter(width int) string {
	state := display.Good.On("following")
	if m.transcript.place != nil {
		state = hint("f", "follow")
	}
	if asking, some := m.asking(); some {
		return spread(asking.state.String()+"  "+display.Bold.On(asking.title), hint("enter", "answer")+"  "+hint("t", "list")+"  "+state, width)
	}
	keys := []string{hint("↑↓", "scroll"), hint("←→", "command"), hint("e", "failure"), hint("l", "log"), hint("t", "list"), m.quitHint()}
	return spread(strings.Join(keys, "  "), state, width)
}
