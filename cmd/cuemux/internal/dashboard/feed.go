package dashboard

import (
	"context"
	"os/exec"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/hosts"
	"cuemux/panes/tmux"
)

// The intervals between polls. A poll of the tasks reads three small folders; a
// poll of tmux starts a process.
const (
	tasksInterval       = 500 * time.Millisecond
	hiddenTasksInterval = 4 * time.Second
	activeTabsInterval  = 1500 * time.Millisecond
	quietTabsInterval   = 4 * time.Second
	hiddenTabsInterval  = 2 * time.Minute
)

// taskRows is a message: the tasks have changed.
type taskRows []row

// tabsUpdate is a message: something in tmux or iTerm2 has changed.
type tabsUpdate struct {
	agents    []row
	following bool
}

// feed polls in three goroutines, so that slow answers from tmux or from a host
// do not delay the tasks.
type feed struct {
	Options
	ctx context.Context
	// ownPane is "" unless the dashboard runs in the configured tmux server.
	ownPane string
	// hidden means that no tmux client shows the dashboard.
	hidden                      atomic.Bool
	tasksDue, tmuxDue, hostsDue chan struct{}
	hostSet                     atomic.Pointer[hosts.Set]
	projects                    projects
	// acted means that the person has just done something, such as a merge, that changes the
	// tabs without any pane's printing. The next poll then lists them afresh.
	acted atomic.Bool
}

func (f *feed) start(send func(tea.Msg)) {
	go repeat(f.ctx, f.tasksDue, send, (&taskPoller{feed: f}).poll)
	go repeat(f.ctx, f.tmuxDue, send, (&tmuxPoller{feed: f}).poll)
	go repeat(f.ctx, f.hostsDue, send, f.pollHosts)
}

// pollNow makes each goroutine poll without waiting for its interval.
func (f *feed) pollNow() {
	for _, due := range []chan struct{}{f.tasksDue, f.tmuxDue, f.hostsDue} {
		nudge(due)
	}
}

func nudge(due chan<- struct{}) {
	select {
	case due <- struct{}{}:
	default:
	}
}

// repeat calls poll until ctx ends, and sends its message whenever that has changed.
func repeat(ctx context.Context, due <-chan struct{}, send func(tea.Msg), poll func() (message tea.Msg, interval time.Duration)) {
	var last tea.Msg
	for ctx.Err() == nil {
		message, interval := poll()
		if !reflect.DeepEqual(message, last) {
			send(message)
		}
		last = message
		select {
		case <-ctx.Done():
		case <-due:
		case <-time.After(interval):
		}
	}
}

type taskPoller struct {
	*feed
	usual map[api.Ref]usualTime
}

// usualTime is how long a live task's command usually takes. The history answers
// only from its cache, which may still be loading, so it is asked a few times.
type usualTime struct {
	time.Duration
	asked int
}

func (w *taskPoller) poll() (tea.Msg, time.Duration) {
	var rows taskRows
	usual := map[api.Ref]usualTime{}
	list, _ := ask(w.feed, api.RecentTasks(w.Project)) // a local list cannot fail
	for _, task := range slices.Backward(list.Tasks) {
		if task.Result == nil {
			usual[task.ID] = w.usualOf(task)
		}
		rows = append(rows, taskRow(task, usual[task.ID].Duration, w.Project == ""))
	}
	w.usual = usual
	if w.hidden.Load() {
		return rows, hiddenTasksInterval
	}
	return rows, tasksInterval
}

func (w *taskPoller) usualOf(task api.Summary) usualTime {
	const tries = 5
	known := w.usual[task.ID]
	if known.Duration > 0 || known.asked >= tries || w.hidden.Load() {
		return known
	}
	if t, err := w.Tasks.Find(string(task.ID)); err == nil {
		known.Duration = t.Usual()
	}
	known.asked++
	return known
}

type tmuxPoller struct {
	*feed
	agents []row
	// listed is when agents was made, and others the panes that it was made from.
	listed  time.Time
	others  []string
	changes workerChanges
}

func (w *tmuxPoller) poll() (tea.Msg, time.Duration) {
	panes, _ := w.Config.Tmux.Panes(w.ctx) // without tmux there may still be tasks and iTerm2
	var others []string
	visible, following, changed := w.ownPane == "", false, false
	for _, pane := range panes {
		switch {
		case pane.ID == w.ownPane:
			visible, following = visible || pane.Shown(), pane.Following
		case pane.Role == tmux.Foreign && !pane.Dead:
			others = append(others, pane.ID)
			changed = changed || pane.StirredSince(w.listed)
		}
	}
	if wasHidden := w.hidden.Swap(!visible); wasHidden && visible {
		nudge(w.tasksDue)
		nudge(w.hostsDue)
	}
	if !visible && w.FirstWindow { // the session sends SIGWINCH when a client attaches
		return tabsUpdate{w.agents, following}, hiddenTabsInterval
	}
	// Listing tabs reads every screen and process, so do it only after a change.
	changed = changed || !slices.Equal(others, w.others)
	itermDue := w.hasITerm() && time.Since(w.listed) >= quietTabsInterval
	if w.acted.Swap(false) {
		w.listed, w.changes.compared = time.Time{}, time.Time{}
	}
	if changed || itermDue || w.listed.IsZero() || w.changes.isDue() {
		w.listed, w.others = time.Now(), others
		w.agents = agentRows(w.listTabs(), w.listed)
	}
	if visible && changed && len(w.agents) > 0 {
		return tabsUpdate{w.agents, following}, activeTabsInterval
	}
	return tabsUpdate{w.agents, following}, quietTabsInterval
}

// hasITerm reports whether there may be iTerm2 tabs. Those give no sign of a change, and so must be polled.
func (w *tmuxPoller) hasITerm() bool {
	if w.Config.NoITerm {
		return false
	}
	_, err := exec.LookPath("osascript")
	return err == nil
}

// personsCall is the call of the person at the dashboard.
var personsCall = api.Call{Name: "dashboard"}

// ask makes a request for the person, here or on the host that its id names.
func ask[R any](f *feed, request api.For[R]) (R, error) {
	value, _, err := api.Do(f.ctx, f.machines(), personsCall, request)
	return value, err
}
