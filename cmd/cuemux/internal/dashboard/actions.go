package dashboard

import (
	"os"
	"os/exec"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
	"cuemux/panes/tmux"
)

// outcome shows an action's error, if any. Its message also triggers a poll.
func outcome(err error) tea.Msg {
	if err != nil {
		return notice(display.Text(err.Error()))
	}
	return notice("")
}

func (f *feed) loadPreview(r row) tea.Cmd {
	return func() tea.Msg {
		text, err := f.textOf(r)
		if err != nil {
			text = err.Error()
		}
		return preview{r, printableLines(text)}
	}
}

func (f *feed) textOf(r row) (string, error) {
	if r.explanation != "" {
		return ansi.Wordwrap(r.explanation, 70, ""), nil
	}
	if r.isAgent() {
		lines, err := ask(f, &api.GlanceAtTab{Address: api.Address{Target: r.id, Backend: r.backend}})
		return strings.Join(lines, "\n"), err
	}
	return ask(f, &api.GlanceAtTask{OnTask: api.OnTask{Task: r.id}})
}

// mostLines is how many of an output's last lines are shown.
const mostLines = 200

// printableLines returns a text's last lines, with tabs expanded and control
// characters removed.
func printableLines(text string) []string {
	const tabStop = 8
	if text = strings.TrimRight(text, " \n"); text == "" {
		return nil
	}
	lines := strings.Split(text, "\n")
	lines = lines[max(0, len(lines)-mostLines):]
	for i, line := range lines {
		var shown []rune
		for _, r := range line {
			if r == '\t' {
				shown = append(shown, []rune(strings.Repeat(" ", tabStop-len(shown)%tabStop))...)
			} else if !unicode.IsControl(r) {
				shown = append(shown, r)
			}
		}
		lines[i] = string(shown)
	}
	return lines
}

const attachScript = `exec "$0" attach "$1"`

// open takes the person to a row's pane or tab. A task that has none is shown
// in the dashboard's own terminal.
func (f *feed) open(r row) tea.Cmd {
	return func() tea.Msg {
		switch {
		case r.host != "" && r.isTask() && !r.live:
			return f.showLog(r)()
		case r.host != "":
			return runSelf(attachScript, r.id)()
		case r.backend == api.ITerm:
			_, err := ask(f, &api.Focus{Address: api.Address{Target: r.id}})
			return outcome(err)
		case r.backend == api.Tmux:
			return f.visit(f.Config.Tmux, r.id)
		}
		task, err := f.Tasks.Find(r.id)
		if err != nil {
			return outcome(err)
		}
		if server, pane := task.Pane(f.ctx); pane != "" && (server.Encloses() || os.Getenv("TMUX") == "") {
			return f.visit(server, pane)
		}
		if !r.live {
			return f.showLog(r)()
		}
		return runSelf(attachScript, r.id)()
	}
}

func (f *feed) visit(server tmux.Server, pane string) tea.Msg {
	if server.Encloses() {
		return outcome(server.Switch(f.ctx, pane))
	}
	return tea.ExecProcess(server.Attach(pane), outcome)()
}

func (*feed) showLog(r row) tea.Cmd {
	return runSelf(`"$0" logs "$1" | if [ -n "$PAGER" ]; then eval "$PAGER"; else LESS= less +G; fi`, r.id)
}

// runSelf lends the terminal to a script, in which $0 is cuemux and $1 the task.
func runSelf(script, id string) tea.Cmd { return runSelfIn("", script, id) }

func runSelfIn(dir, script, id string) tea.Cmd {
	program, err := os.Executable()
	if err != nil {
		return func() tea.Msg { return outcome(err) }
	}
	command := exec.Command("/bin/sh", "-c", script, program, id)
	command.Dir = dir
	return tea.ExecProcess(command, outcome)
}

func (f *feed) kill(r row) tea.Cmd {
	return func() tea.Msg {
		_, err := ask(f, &api.Kill{OnTask: api.OnTask{Task: r.id}})
		return outcome(err)
	}
}

func (f *feed) quit() tea.Cmd {
	if !f.FirstWindow {
		return tea.Quit
	}
	return func() tea.Msg { return outcome(f.Config.Tmux.Dismiss(f.ctx)) }
}

// setFollowing waits for tmux, so that two quick keys take effect in order.
func (m *model) setFollowing(on bool) {
	if err := m.Config.Tmux.SetFollowing(m.ctx, m.ownPane, on); err != nil {
		m.notice = notice(display.Text(err.Error()))
		return
	}
	m.following, m.hasSetFollowing = on, true
	nudge(m.tmuxDue)
}
