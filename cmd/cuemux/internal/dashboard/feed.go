package dashboard

import (
	"context"
	"os/exec"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"cuemux/orchestrator"
	"cuemux/orchestrator/conductor"
	"cuemux/panes/tmux"
)

// The gaps between looks. One at the tasks reads three small folders; one at
// tmux starts a process.
const (
	tasksGap                 = 500 * time.Millisecond
	stirringGap, quietGap    = 1500 * time.Millisecond, 4 * time.Second
	unseenGap, firstSleepGap = 4 * time.Second, 2 * time.Minute
)

// taskRows is a message: the tasks have changed.
type taskRows []row

// surroundings is a message: something in tmux or iTerm2 has changed.
type surroundings struct {
	agents    []row
	following bool
}

// feed does the looking, in one goroutine for tasks and one for tmux and agents,
// which may be slow to answer.
type feed struct {
	Options
	ctx       context.Context
	conductor *conductor.Conductor
	// ownPane is "" unless the dashboard runs in the configured tmux server.
	ownPane           string
	unseen            atomic.Bool
	tasksDue, tmuxDue chan struct{}
}

func (f *feed) start(send func(tea.Msg)) {
	go repeat(f.ctx, f.tasksDue, send, (&taskWatch{feed: f}).look)
	go repeat(f.ctx, f.tmuxDue, send, (&tmuxWatch{feed: f}).look)
}

// lookNow brings both looks forward.
func (f *feed) lookNow() {
	for _, due := range []chan struct{}{f.tasksDue, f.tmuxDue} {
		nudge(due)
	}
}

func nudge(due chan<- struct{}) {
	select {
	case due <- struct{}{}:
	default:
	}
}

// repeat sends what it sees whenever that has changed.
func repeat(ctx context.Context, due <-chan struct{}, send func(tea.Msg), look func() (seen tea.Msg, gap time.Duration)) {
	var last tea.Msg
	for ctx.Err() == nil {
		seen, gap := look()
		if !reflect.DeepEqual(seen, last) {
			send(seen)
		}
		last = seen
		select {
		case <-ctx.Done():
		case <-due:
		case <-time.After(gap):
		}
	}
}

type taskWatch struct {
	*feed
	usual map[string]usualTime
}

// usualTime is what the memory said of a live task. It answers only from its
// cache, so it is asked a few times, and then left in peace.
type usualTime struct {
	time.Duration
	asked int
}

func (w *taskWatch) look() (tea.Msg, time.Duration) {
	var rows taskRows
	usual := map[string]usualTime{}
	for _, task := range slices.Backward(w.Tasks.Overview(w.ctx, w.Project)) {
		if task.Result == nil {
			usual[task.ID] = w.usualOf(task)
		}
		rows = append(rows, taskRow(task, usual[task.ID].Duration, w.Project == ""))
	}
	if w.usual = usual; w.unseen.Load() {
		return rows, unseenGap
	}
	return rows, tasksGap
}

func (w *taskWatch) usualOf(task orchestrator.Summary) usualTime {
	const tries = 5
	known := w.usual[task.ID]
	if known.Duration > 0 || known.asked >= tries || w.unseen.Load() {
		return known
	}
	if t, err := w.Tasks.Find(task.ID); err == nil {
		known.Duration = t.Usual()
	}
	known.asked++
	return known
}

type tmuxWatch struct {
	*feed
	agents []row
	// listed is when agents was made, and others the panes that it was made from.
	listed time.Time
	others []string
}

func (w *tmuxWatch) look() (tea.Msg, time.Duration) {
	panes, _ := w.Config.Tmux.Panes(w.ctx) // without tmux there may still be tasks and iTerm2
	var others []string
	seen, following, stirred := w.ownPane == "", false, false
	for _, pane := range panes {
		switch {
		case pane.ID == w.ownPane:
			seen, following = seen || pane.Shown(), pane.Following
		case pane.Role == tmux.Foreign && !pane.Dead:
			others, stirred = append(others, pane.ID), stirred || pane.StirredSince(w.listed)
		}
	}
	if w.unseen.Swap(!seen) && seen {
		nudge(w.tasksDue)
	}
	if !seen && w.FirstWindow { // its session wakes it when somebody comes
		return surroundings{w.agents, following}, firstSleepGap
	}
	// Reading every screen and process is dear, so it waits for a sign of change.
	if stirred = stirred || !slices.Equal(others, w.others); stirred || w.hasITerm() && time.Since(w.listed) >= quietGap {
		w.listed, w.others = time.Now(), others
		tabs, _, _ := w.conductor.List(w.ctx, "")
		w.agents = agentRows(tabs, w.listed)
	}
	if seen && stirred && len(w.agents) > 0 {
		return surroundings{w.agents, following}, stirringGap
	}
	return surroundings{w.agents, following}, quietGap
}

// hasITerm reports whether there may be tabs that give no sign of change.
func (w *tmuxWatch) hasITerm() bool {
	if w.Config.NoITerm {
		return false
	}
	_, err := exec.LookPath("osascript")
	return err == nil
}
