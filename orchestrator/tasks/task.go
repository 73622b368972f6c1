package tasks

import (
	"context"
	"errors"
	"sync"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/panes/pool"
	"cuemux/panes/proc"
	"cuemux/panes/runner"
	"cuemux/store"
)

// Task is one command, live or ended, whoever started it.
type Task struct {
	tasks  *Tasks
	folder store.Task
	record store.Record
	// shown returns the command as lists and notes give it.
	shown func() string
	// lease is set if this process started the task.
	lease *pool.Lease
	// guarded means that it was started to await approval.
	guarded bool
	// writesNothing means that it was started without a checkpoint.
	writesNothing bool
	// counted has the history count the result once.
	counted sync.Once
	// over is closed once nothing of the task runs, and latest is final.
	over chan struct{}
	// heard is closed with the first status.
	heard   chan struct{}
	hearing sync.Once

	mu     sync.Mutex // guards latest
	latest runner.Status

	taking sync.Mutex // guards position and replaced
	// position is this process's copy of the read position, and replaced the stored one that it last
	// overwrote. If the disk still has replaced, or nothing, the write failed.
	position, replaced store.Position
}

var noWait runner.Wait

func newTask(ts *Tasks, folder store.Task, record store.Record) *Task {
	return &Task{
		tasks: ts, folder: folder, record: record, over: make(chan struct{}), latest: runner.Status{Live: true},
		heard: make(chan struct{}),
		shown: sync.OnceValue(func() string { return showCommand(record.Command) }),
	}
}

// Record says what the task runs and where.
func (t *Task) Record() store.Record { return t.record }

// Ref returns the task's id as the caller names it.
func (t *Task) Ref() api.Ref { return t.tasks.ref(t.record.ID) }

// Runner reaches the task while it is live.
func (t *Task) Runner() runner.Client {
	return runner.Client{Socket: t.record.Runner.Socket, Task: t.record.ID}
}

func (t *Task) process() proc.Identity { return proc.Identity(t.record.Runner.Process) }

// Log returns the task's clean output as it was at that status.
func (t *Task) Log(status runner.Status) *store.Log { return t.folder.Log(status.Tail) }

// pane returns the id of a live task's pane. Once its id has been given out, the pane is never
// reused for another task.
func (t *Task) pane() api.Ref {
	if t.lease != nil {
		t.lease.Told()
	}
	return t.tasks.ref(t.record.Runner.Pane)
}

func (t *Task) isOver() bool {
	select {
	case <-t.over:
		return true
	default:
		return false
	}
}

// last returns the latest status heard. Its Tail and Display are dropped unless it is final.
func (t *Task) last() runner.Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.latest
}

// wasRemoved reports whether an ended task's folder was written, and has been deleted since.
func (t *Task) wasRemoved() bool { return t.isOver() && t.last().Trouble == "" && t.folder.Removed() }

// observe takes a status from any source, in any order.
func (t *Task) observe(status runner.Status) {
	defer t.hearing.Do(func() { close(t.heard) })
	if t.update(status) {
		t.publish(status)
	}
}

// update keeps a status unless it is outdated, and reports whether it is new.
func (t *Task) update(status runner.Status) (changed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.latest.Live || status.Live && status.Revision < t.latest.Revision {
		return false
	}
	changed = !status.Live || status.Revision > t.latest.Revision
	t.latest = status
	if status.Live {
		t.latest.Tail, t.latest.Display = nil, nil
		return changed
	}
	if t.lease != nil { // before the reply, after which the process may exit
		t.tasks.sweeper.count(status.Size, t.tasks.config.Limits)
		t.countCopies()
	}
	close(t.over)
	return true
}

// Status returns the task's status, once the wait is over or the task is.
func (t *Task) Status(ctx context.Context, wait runner.Wait) (runner.Status, error) {
	const patience, pause = 3 * time.Second, 10 * time.Millisecond
	for waited := time.Duration(0); !t.isOver(); waited += pause {
		status, err := t.Runner().Status(ctx, wait)
		if err == nil {
			t.observe(status)
			return status, nil
		}
		if !errors.Is(err, runner.ErrGone) {
			return status, err
		}
		if err := t.explainSilence(errors.Is(err, runner.ErrMovedOn), waited > patience); err != nil {
			return status, err
		}
		select {
		case <-t.over:
		case <-time.After(pause):
		}
	}
	return t.last(), nil
}

func stateOf(status runner.Status) store.State {
	if status.Result == nil {
		return store.Running
	}
	return status.Result.State
}

func (t *Task) elapsed(status runner.Status) time.Duration {
	switch {
	case t.record.Started.IsZero():
		return 0
	case status.Result == nil:
		return time.Since(t.record.Started) - status.Delayed
	}
	return status.Result.Took(t.record)
}
