package dashboard

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
	"cuemux/prompts"
)

// approval is the screen that asks a person to allow a command, and also the message that
// opens it. It takes a yes only after the question's last line has been shown.
type approval struct {
	taskID, question string
	// top is the first wrapped line that is shown.
	top     int
	readAll bool
	typed   string
}

// askApproval fetches the question of a task that waits for approval.
func (f *feed) askApproval(r row) tea.Cmd {
	return func() tea.Msg {
		question, err := ask(f, &api.ReadApproval{OnTask: api.OnTask{Task: r.id}})
		if err != nil {
			return outcome(err)
		}
		return &approval{taskID: r.id, question: question}
	}
}

func (f *feed) decide(taskID string, allowed bool) tea.Cmd {
	return func() tea.Msg {
		_, err := ask(f, &api.Decide{OnTask: api.OnTask{Task: taskID}, Approved: allowed})
		return outcome(err)
	}
}

// draw returns the screen's lines, and records whether they reach the question's end.
func (a *approval) draw(width, height int) []string {
	room := max(1, height-2)
	lines := strings.Split(ansi.Hardwrap(a.question, width, true), "\n")
	a.top = max(0, min(a.top, len(lines)-room))
	below := max(0, len(lines)-room-a.top)
	a.readAll = a.readAll || below == 0
	hint := "esc goes back"
	if below > 0 {
		hint = fmt.Sprintf("↓ %d more lines; space shows them", below)
	}
	return append(padded(lines[a.top:], room), display.Faint.On(hint), display.Urgent.On(prompts.ApprovalPrompt)+" "+a.typed)
}

// pressInApproval handles a key while the approval screen shows.
func (m *model) pressInApproval(key string) tea.Cmd {
	a, page := m.approval, max(1, m.height-2)
	switch key {
	case "up":
		a.top--
	case "down":
		a.top++
	case "pgup":
		a.top -= page
	case "pgdown", "space":
		a.top += page
	case "y", "n":
		a.typed = key
	case "backspace":
		a.typed = ""
	case "esc", "q", "ctrl+c":
		m.approval = nil
	case "enter":
		if a.typed == "n" || a.typed == "y" && a.readAll {
			m.approval = nil
			return m.decide(a.taskID, a.typed == "y")
		}
		a.typed = ""
	}
	return nil
}
