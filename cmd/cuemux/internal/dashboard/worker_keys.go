package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	tea "charm.land/bubbletea/v2"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
	"cuemux/prompts/agents"
)

// pressOnAgent handles the keys for a row of an agent or a worker.
func (m *model) pressOnAgent(key string, r row) (_ tea.Cmd, handled bool) {
	switch {
	case key == "a" && r.question != nil:
		m.answer = &answer{of: r}
	case key == "d" && r.hasBranch:
		return runSelfIn(r.folder(), diffScript, r.id), true
	case key == "m" && r.hasBranch:
		m.confirm = &confirmation{"Merge and close", r.title, m.merge(r)}
	case key == "c" && r.isWorker:
		m.confirm = &confirmation{"Close", r.title, working("Closing "+r.title, func() tea.Msg { return m.end(r, false) })}
	case key == "r" && r.isWorker && r.isGone():
		return m.resume([]row{r}), true
	default:
		return nil, false
	}
	m.chosen = r.id
	return nil, true
}

// folder is a worker's project, if that is on this machine.
func (r row) folder() string {
	if r.host != "" {
		return ""
	}
	return r.project
}

func (r row) isGone() bool {
	return r.state.Word == string(api.Lost) || r.state.Word == string(api.Closed)
}

// workerHints names the keys of pressOnAgent that apply to a row.
func (r row) workerHints() (hints []string) {
	if r.question != nil {
		hints = append(hints, hint("a", "answer"))
	}
	if r.isWorker && r.isGone() {
		hints = append(hints, hint("r", "resume"))
	}
	if r.hasBranch {
		hints = append(hints, hint("d", "diff"), hint("m", "merge"))
	}
	if r.isWorker {
		hints = append(hints, hint("c", "close"))
	}
	return hints
}

func (m *model) lostWorkers() (lost []row) {
	for _, r := range m.rows {
		if r.isWorker && r.state.Word == string(api.Lost) {
			lost = append(lost, r)
		}
	}
	return lost
}

// working shows a message such as "Closing…" while a slow action runs.
func working(what string, action tea.Cmd) tea.Cmd {
	return tea.Sequence(func() tea.Msg { return done(what + "…") }, action)
}

func (f *feed) end(r row, merge bool) tea.Msg {
	ended, err := askFor(f, r, &api.Close{Address: api.Address{Target: r.id}, Merge: merge})
	if err != nil {
		return outcome(err)
	}
	return done(display.Text(ended.Reason))
}

// merge lends git the terminal, where signing or a hook may ask something.
func (f *feed) merge(r row) tea.Cmd {
	var result tea.Msg
	return tea.Exec(inTerminal(func() {
		fmt.Printf("Merging %s…\n", r.title)
		result = f.end(r, true)
	}), func(err error) tea.Msg { return cmp.Or(result, outcome(err)) })
}

// inTerminal is a function that runs while the dashboard has let go of the terminal.
type inTerminal func()

func (run inTerminal) Run() error      { run(); return nil }
func (inTerminal) SetStdin(io.Reader)  {}
func (inTerminal) SetStdout(io.Writer) {}
func (inTerminal) SetStderr(io.Writer) {}

func (f *feed) resume(workers []row) tea.Cmd {
	return working("Resuming", func() tea.Msg {
		var reports []string
		var failures error
		for _, r := range workers {
			report, err := f.spawn(r, api.Spawn{Label: r.label, Resume: true})
			failures = errors.Join(failures, err)
			if err == nil {
				reports = append(reports, report)
			}
		}
		if failures != nil {
			return outcome(failures)
		}
		return done(strings.Join(reports, "; "))
	})
}

// spawn starts or resumes a worker in the project, and on the host, of a row.
func (f *feed) spawn(where row, request api.Spawn) (report string, err error) {
	spawned, err := askFor(f, where, &request)
	switch {
	case err != nil:
		return "", err
	case spawned.State == agents.Exited:
		return "", fmt.Errorf("%s has exited; its row shows why", spawned.Label)
	case spawned.Dispatch != nil && !spawned.Dispatch.Dispatched:
		return "", errors.New(spawned.Dispatch.Reason)
	case spawned.Outcome != "":
		return display.Text(spawned.Label + " is back, and its last turn was interrupted"), nil
	}
	return display.Text(fmt.Sprint(spawned.Label, " is ", spawned.State)), nil
}
