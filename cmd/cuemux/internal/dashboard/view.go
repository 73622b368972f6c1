package dashboard

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"cuemux/cmd/cuemux/internal/display"
)

// From this width on, the preview stands beside the list and not below it.
const sideBySide = 150

func (m *model) View() tea.View {
	view := tea.NewView(m.draw())
	view.AltScreen, view.ReportFocus = true, true
	return view
}

// room is the terminal's size less the margins, the header and the keys.
func (m *model) room() (width, height int) { return m.width - 2, m.height - 3 }

func (m *model) draw() string {
	width, height := m.room()
	if width < 1 || height < 1 {
		return ""
	}
	var lines []string
	switch {
	case m.approval != nil:
		lines = m.approval.draw(width, m.height)
	case m.answer != nil:
		lines = m.answer.draw(width, m.height)
	case m.form != nil:
		lines = m.form.draw(width, m.height)
	case m.transcript != nil && len(m.transcript.entries) > 0:
		lines = slices.Concat([]string{m.header(width)}, m.transcript.draw(width, height), []string{m.footer(width)})
	default:
		lines = slices.Concat([]string{m.header(width), ""}, padded(m.body(width, height), height), []string{m.footer(width)})
	}
	if m.approval == nil && m.answer == nil && m.form == nil && m.confirm == nil {
		m.showMessage(lines, width)
	}
	for i, line := range lines {
		lines[i] = " " + strings.TrimRight(ansi.Truncate(line, width, "…"), " ")
	}
	return strings.Join(lines, "\n")
}

// showMessage writes a notice, or what has been done, over the last lines. It may need
// several, as when a failed merge names its files.
func (m *model) showMessage(lines []string, width int) {
	text, style := string(m.notice), display.Bad
	if m.done != "" {
		text, style = string(m.done), display.Good
	}
	if text == "" {
		return
	}
	rows := strings.Split(ansi.Wrap(text, width, ""), "\n")
	rows = rows[:min(len(rows), max(1, len(lines)/3))]
	for i, part := range rows {
		lines[len(lines)-len(rows)+i] = style.On(part)
	}
}

func (m *model) body(width, height int) []string {
	const leastForPreview = 9
	switch {
	case len(m.rows) == 0 || m.transcript != nil:
		return welcome(width, height)
	case height < leastForPreview:
		return m.list(width, height)
	case width < sideBySide:
		list := m.list(width, height*3/5)
		return append(append(list, ""), m.previewLines(width, height-len(list)-1)...)
	}
	left := min(width/2, 100)
	lines, preview := padded(m.list(left, height), height), padded(m.previewLines(width-left-3, height), height)
	for i := range lines {
		lines[i] = display.Fit(lines[i], left) + "   " + preview[i]
	}
	return lines
}

func padded(lines []string, height int) []string {
	return append(lines, make([]string, max(0, height-len(lines)))...)[:height]
}

// spread puts one text at the left and one at the right. The left one is cut to fit.
func spread(left, right string, width int) string {
	return display.Fit(left, width-ansi.StringWidth(right)-2) + "  " + right
}

func (m *model) header(width int) string {
	place := "all projects"
	if m.Project != "" {
		place = display.Folder(m.Project)
	}
	var counts []string
	tally := func(style display.Style, one, many string, counted func(row) bool) {
		rows := slices.DeleteFunc(slices.Clone(m.rows), func(r row) bool { return !counted(r) })
		if len(rows) == 1 {
			many = one
		}
		if len(rows) > 0 {
			counts = append(counts, style.On(fmt.Sprint(len(rows), " ", many)))
		}
	}
	tally(display.Urgent, "needs you", "need you", func(r row) bool { return r.section == needsYou })
	tally(display.Busy, "running", "running", func(r row) bool { return r.section == running })
	tally(display.Calm, "agent", "agents", row.isAgent)
	name, summary := display.Accent.On("cuemux")+"  ", strings.Join(counts, display.Faint.On(" · "))
	// Cut a long path at its start, since its end identifies it.
	if excess := ansi.StringWidth(name+place+summary) + 2 - width; excess > 0 {
		place = ansi.TruncateLeft(place, excess+1, "…")
	}
	return spread(name+place, summary, width)
}

func hint(key, does string) string { return display.Bold.On(key) + " " + display.Faint.On(does) }

func (m *model) quitHint() string {
	if m.FirstWindow {
		return hint("q", "leave")
	}
	return hint("q", "quit")
}

func (m *model) footer(width int) string {
	switch {
	case m.confirm != nil:
		question := m.confirm.verb + " " + ansi.Truncate(m.confirm.title, max(8, width-32), "…") + "?"
		return display.Urgent.On(question) + "  " + hint("y", "yes") + "  " + hint("n", "no")
	case m.transcript != nil:
		return m.transcriptFooter(width)
	}
	var keys []string
	if selected, some := m.selected(); some {
		keys = append(keys, hint("↑↓", "select"))
		if selected.awaitsApproval() {
			keys = append(keys, hint("enter", "review"))
		} else if selected.explanation == "" {
			keys = append(keys, hint("enter", "open"))
		}
		keys = append(keys, selected.workerHints()...)
		if selected.isTask() {
			keys = append(keys, hint("l", "log"))
		}
		if selected.live {
			keys = append(keys, hint("x", "kill"))
		} else if selected.isTask() {
			keys = append(keys, hint("d", "diff"), hint("u", "undo"))
		}
	}
	if len(m.lostWorkers()) > 1 {
		keys = append(keys, hint("R", "resume all"))
	}
	keys = append(keys, hint("s", "spawn"), hint("t", "transcript"), m.quitHint())
	state := ""
	if m.following && m.FirstWindow {
		state = display.Good.On("following new commands")
	} else if m.FirstWindow {
		state = hint("f", "follow new commands")
	}
	if selected, _ := m.selected(); selected.isWorker && width < 120 { // its keys need the room
		state = ""
	}
	// If the hints do not fit, drop those first that are easiest to guess or least needed.
	for _, spare := range []string{hint("↑↓", "select"), hint("l", "log"), hint("s", "spawn"), hint("d", "diff"), hint("u", "undo"), hint("x", "kill"), hint("c", "close")} {
		if ansi.StringWidth(strings.Join(append(keys, state), "  ")) > width {
			keys = slices.DeleteFunc(keys, func(key string) bool { return key == spare })
		}
	}
	return spread(strings.Join(keys, "  "), state, width)
}

func (m *model) previewLines(width, height int) []string {
	of, lines := m.preview.of, m.preview.lines
	if of.id == "" {
		return nil
	}
	// An iTerm2 tab's id is too long to be of use.
	end := display.Faint.On(" " + ansi.Truncate(display.Text(of.id), 14, "…") + " ─╮")
	start := display.Faint.On("╭─ ") + display.Bold.On(ansi.Truncate(of.title, max(1, width-ansi.StringWidth(end)-6), "…")) + " "
	rule := func(length int) string { return strings.Repeat("─", max(0, length)) }
	box := []string{start + display.Faint.On(rule(width-ansi.StringWidth(start+end))) + end}
	if len(lines) == 0 {
		lines = []string{display.Faint.On("no output")}
	}
	side := display.Faint.On("│")
	if !of.isFullscreen() { // which is read from the top
		lines = lines[max(0, len(lines)-(height-2)):]
	}
	for _, line := range padded(slices.Clip(lines), height-2) {
		box = append(box, side+" "+display.Fit(line, width-4)+" "+side)
	}
	return append(box, display.Faint.On("╰"+rule(width-2)+"╯"))
}

func welcome(width, height int) []string {
	lines := []string{
		display.Bold.On("Nothing has run yet."), "",
		display.Faint.On("Your agent's commands show here as they start."),
		display.Faint.On("To try it, run this in another terminal, in the project's folder:"), "",
		"cuemux run -- 'echo hello; sleep 5'",
	}
	centred := make([]string, max(0, height-len(lines))/2)
	for _, line := range lines {
		centred = append(centred, strings.Repeat(" ", max(0, width-ansi.StringWidth(line))/2)+line)
	}
	return centred
}
