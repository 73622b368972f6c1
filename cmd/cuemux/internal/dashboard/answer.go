package dashboard

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
)

// answer is the screen that shows an agent's question, and passes keys on to it.
// Each key carries the question's id, so none can reach a later question.
type answer struct {
	of row
	// top is the first wrapped line of the question that is shown.
	top int
}

// refresh shows the option that is selected now, and reports whether the question is still open.
func (a *answer) refresh(rows []row) bool {
	at := slices.IndexFunc(rows, func(r row) bool { return r.id == a.of.id && r.question != nil && r.question.ID == a.of.question.ID })
	if at >= 0 {
		a.of = rows[at]
	}
	return at >= 0
}

func (a *answer) draw(width, height int) []string {
	question := a.of.question
	var options []string
	for _, option := range question.Options {
		pointer := "  "
		if option == question.Selected {
			pointer = display.Accent.On("▌ ")
		}
		options = append(options, pointer+display.Text(option))
	}
	var text []string
	for line := range strings.Lines(question.Text) {
		text = append(text, strings.Split(ansi.Wrap(strings.Join(printableLines(line), ""), width, ""), "\n")...)
	}
	room := max(1, height-5-len(options))
	a.top = max(0, min(a.top, len(text)-room))
	more := ""
	if below := len(text) - room - a.top; below > 0 {
		more = display.Urgent.On(fmt.Sprintf("↓ %d more lines; space shows them", below))
	}
	lines := slices.Concat([]string{display.Urgent.On(a.of.title + " asks"), ""}, text[a.top:min(len(text), a.top+room)], []string{more}, options)
	keys := []string{hint("1-9", "choose"), hint("↑↓", "move"), hint("enter", "confirm"), hint("esc", "back")}
	return append(padded(lines, height-1), strings.Join(keys, "  "))
}

// pressInAnswer handles a key while an agent's question shows.
func (m *model) pressInAnswer(key string) tea.Cmd {
	a := m.answer
	send := func(key string) tea.Cmd {
		request := &api.Press{Address: api.Address{Target: a.of.id}, Key: key, Question: a.of.question.ID}
		return func() tea.Msg {
			_, err := askFor(m.feed, a.of, request)
			return outcome(err)
		}
	}
	switch key {
	case "esc", "q", "ctrl+c":
		m.answer = nil
	case "space", "pgdown":
		a.top += max(1, m.height/2)
	case "pgup":
		a.top -= max(1, m.height/2)
	case "up":
		return send("Up")
	case "down":
		return send("Down")
	case "enter":
		m.answer = nil
		return send("return")
	case "1", "2", "3", "4", "5", "6", "7", "8", "9", "y", "n":
		m.answer = nil
		return send(key)
	}
	return nil
}
