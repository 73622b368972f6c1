package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"cuemux/panes/proc"
	"cuemux/panes/shell"
	"cuemux/prompts"
	"cuemux/store"
)

const (
	// killGrace is the time between SIGTERM and SIGKILL.
	killGrace = 1500 * time.Millisecond
	// stragglerTime lets the likes of `> >(tee log)` finish with the shell.
	stragglerTime = 40 * time.Millisecond
)

// task is one command, from its start until nothing of it runs.
type task struct {
	*runner
	spec   Spec
	folder store.Task
	launch shell.Launch
	family proc.Family
	// group is the shell's process group.
	group       int
	pumps       []*pump
	confinement confinement
	// releases takes a channel for the outcome of Client.Release.
	releases chan chan error
	deadline *deadline
	// kills takes a channel on which to name the survivors.
	kills chan chan []string
	// ended is closed when the result is written, and done when nothing of the
	// task runs, and its status is final.
	ended, done chan struct{}
	// exact takes the client of a streamed task, once.
	exact chan *wire

	mu       sync.Mutex // guards all below
	cleaner  *prompts.Cleaner
	log      *store.LogWriter
	screen   screen
	viewers  []*viewer
	taps     []*tapped
	watch    watch
	input    input
	changes  changes
	approval approval

	result   *store.Result
	live     bool
	children []string
	trouble  error
}

func newTask(r *runner, spec Spec, size Size) *task {
	t := &task{
		runner: r, spec: spec, folder: store.Task{Home: spec.Home, ID: spec.Record.ID},
		kills: make(chan chan []string), ended: make(chan struct{}), done: make(chan struct{}),
		releases: make(chan chan error),
		exact:    make(chan *wire, 1), deadline: newDeadline(spec.PromptPause),
		screen: screen{size: size}, live: true,
	}
	t.cleaner = prompts.NewCleaner(0)
	if spec.Record.PTY {
		t.cleaner = prompts.NewCleaner(size.Columns)
	}
	t.cleaner.Relay = t
	t.log = t.folder.NewLogWriter(spec.LogLimit)
	return t
}

// run is the task's life. It is called with mu held. Only this goroutine kills,
// so that no late kill can hit the runner's next task.
func (t *task) run() {
	if !t.approval.await(t, t.spec.Question) {
		return
	}
	child, err := t.start()
	_ = t.deadline.set(t.spec.Record.Timeout)
	// The shell takes longer to start than its folder takes to write.
	t.trouble = t.folder.Create(t.spec.Record, string(t.spec.Command))
	t.announce()
	if err != nil {
		t.mu.Unlock()
		t.finish(store.Result{State: store.Failed, ExitCode: 1, Reason: err.Error()}, nil)
		return
	}
	t.startWatching()
	t.mu.Unlock()
	t.startPumps()

	result, report := t.awaitShell(child)
	t.confinement.amend(&result)
	left := t.leftBehind(child)
	t.finish(result, left)
	if report != nil {
		report <- left
	}
	if len(left) > 0 {
		t.tendChildren(child)
	}
}

// awaitShell returns how the shell ended, and whom to tell if it was killed.
func (t *task) awaitShell(child *child) (result store.Result, report chan []string) {
	defer t.deadline.stop()
	select {
	case code := <-child.exited:
		return store.Result{State: store.Completed, ExitCode: code, Pipestatus: t.launch.Pipestatus(code), Reason: t.saveSession()}, nil
	case <-t.deadline.timer.C:
		result.State = store.TimedOut
	case report = <-t.kills:
		result.State = store.Killed
	case <-t.dismissed.Done():
		result.State, result.Reason = store.Killed, context.Cause(t.dismissed).Error()
	}
	t.deadline.stop()
	t.mu.Lock()
	t.look()
	result.Waiting = string(t.watch.waiting)
	t.mu.Unlock()
	t.family.End(killGrace)
	select {
	case result.ExitCode = <-child.exited:
	case <-time.After(time.Second): // it has become another user's
		result.ExitCode = 1
	}
	return result, report
}

// saveSession returns what went wrong, if anything.
func (t *task) saveSession() string {
	record := t.spec.Record
	if record.Session == "" {
		return ""
	}
	changes, ok := t.launch.Changes()
	if !ok {
		return "the session keeps its earlier state, since the shell did not reach its end (as after exec or a signal)"
	}
	if err := t.spec.Home.UpdateSession(record.Project, record.Session, changes); err != nil {
		return fmt.Sprintf("the session keeps its earlier state: %v", err)
	}
	return ""
}

// leftBehind names what still runs after the shell.
func (t *task) leftBehind(child *child) []string {
	for {
		select {
		case <-child.alone:
			return nil
		case <-time.After(stragglerTime):
			if left := describe(t.confinement.commands(t.family.Members())); len(left) > 0 {
				return left
			}
		}
	}
}

func describe(processes []proc.Process) []string {
	var names []string
	for _, p := range processes {
		names = append(names, fmt.Sprintf("%s (pid %d)", prompts.Printable(p.Name, 20), p.PID))
	}
	return names
}

// finish writes the result, after all the output that the shell wrote.
func (t *task) finish(result store.Result, left []string) {
	result.Ended = time.Now()
	t.drain(len(left) == 0)
	t.launch.Clean()
	t.restore()
	t.mu.Lock()
	defer t.mu.Unlock()
	defer close(t.ended)
	t.result, t.children = &result, left
	t.watch.waiting = prompts.Working
	if len(left) == 0 {
		t.flushLog()
	}
	if err := t.log.Err(); err != nil && result.Reason == "" {
		result.Reason = fmt.Sprintf("the end of the output is not on disk: %v", err)
	}
	if err := t.folder.Finish(result); t.trouble == nil {
		t.trouble = err
	}
	if len(left) == 0 {
		t.retire()
		return
	}
	t.showEnd()
	t.changes.event()
}

// tendChildren keeps logging for what the shell left behind, until that ends.
func (t *task) tendChildren(child *child) {
	for tending := true; tending; {
		select {
		case report := <-t.kills:
			report <- describe(t.family.End(killGrace))
		case outcome := <-t.releases:
			err := t.checkOnlyDaemons()
			if outcome <- err; err == nil {
				tending = false
				t.dismiss(errReleased)
			}
		case <-t.dismissed.Done():
			t.family.End(killGrace)
			tending = false
		case <-child.alone:
			tending = false
		}
	}
	t.drain(true)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.flushLog()
	t.retire()
}

// retire makes the status final and lets go of all that the task held.
func (t *task) retire() {
	t.folder.Leave(store.Live(t.spec.Record.Project))
	t.live, t.children = false, nil
	t.changes.event()
	t.log.Seal(t.cleaner.Text())
	t.stopWatching()
	t.confinement.close()
	t.input.close()
	t.showEnd()
	close(t.done)
}

// restore writes the task's folder again if somebody has deleted it, or if the
// disk refused it before.
func (t *task) restore() {
	t.mu.Lock()
	defer t.mu.Unlock()
	deleted := !t.folder.Intact()
	if !t.live || !deleted && t.trouble == nil {
		return
	}
	t.trouble = t.folder.Create(t.spec.Record, string(t.spec.Command))
	if deleted {
		t.log.Restore()
	}
	if t.result != nil {
		t.trouble = errors.Join(t.trouble, t.folder.Finish(*t.result))
	}
}

func (t *task) resize(size Size) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.live && size.Columns > 0 && size.Rows > 0 && size != t.screen.size {
		t.screen.resize(size)
		t.cleaner.Resize(size.Columns)
		t.terminal.resize(size)
	}
}
