package runner

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"time"
)

// maxTapped bounds the output that a tap's client has not taken.
const maxTapped = 64 << 20

// Job is what another process needs to probe a task for itself.
type Job struct {
	// Root's descendants are the task.
	Root int    `json:"root"`
	TTY  string `json:"tty"`
	// Pipe is the inode of stdin where that is a pipe, and Draft says that a
	// person has half a line typed for it.
	Pipe  uint64 `json:"pipe,omitempty"`
	Draft bool   `json:"draft,omitempty"`
	// Columns is where output wraps, or 0.
	Columns int `json:"columns,omitempty"`
}

// Job returns the task's job and its status.
func (c Client) Job(ctx context.Context) (Job, Status, error) {
	m, err := c.call(ctx, message{Op: opJob}, answerTime)
	if m.Job == nil || m.Status == nil {
		return Job{}, Status{}, cmp.Or(err, ErrGone)
	}
	return *m.Job, *m.Status, nil
}

// Snapshot is a task's job, status and screen.
type Snapshot struct {
	Job    Job
	Status Status
	// Grid is nil from an older runner.
	Grid *Grid
}

// Snapshot takes one round trip, as Job does, but also renders the screen.
func (c Client) Snapshot(ctx context.Context) (Snapshot, error) {
	m, err := c.call(ctx, message{Op: opJob, Rendered: true}, answerTime)
	if m.Job == nil || m.Status == nil {
		return Snapshot{}, cmp.Or(err, ErrGone)
	}
	return Snapshot{*m.Job, *m.Status, m.Grid}, nil
}

// snapshot answers opJob. All its parts are of one moment.
func (t *task) snapshot(rendered bool) *message {
	t.mu.Lock()
	defer t.mu.Unlock()
	job := Job{Root: os.Getpid(), TTY: t.terminal.slave.Name(), Pipe: t.input.pipeInode, Draft: len(t.input.draft) > 0}
	if t.spec.Record.PTY {
		job.Columns = t.screen.size.Columns
	}
	reply := &message{Job: &job, Status: new(t.statusLocked(true))}
	if rendered {
		reply.Grid = t.screen.grid()
	}
	return reply
}

// Tap is a copy of a task's output as it was written, escape codes and all.
// The task never waits for it.
type Tap struct {
	wire    *wire
	release func()
	unread  []byte
}

// Tap starts a copy, which lasts until Stop or the task's end.
func (c Client) Tap(ctx context.Context) (*Tap, error) {
	w, release, err := c.open(ctx, message{Op: opTap}, answerTime)
	if err != nil {
		return nil, err
	}
	if _, err := answer(ctx, w); err != nil {
		release()
		return nil, err
	}
	_ = w.SetDeadline(time.Time{})
	return &Tap{wire: w, release: release}, nil
}

func (t *Tap) Read(p []byte) (int, error) {
	for len(t.unread) == 0 {
		m, err := t.wire.receive()
		if err != nil {
			return 0, io.EOF
		}
		t.unread = m.Output
	}
	n := copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

// Stop makes Read end after what the task has written so far.
func (t *Tap) Stop() { _ = t.wire.send(message{}) }

// Close frees the tap.
func (t *Tap) Close() error {
	t.release()
	return nil
}

// tapped is the runner's side of a tap. The task's mu guards it.
type tapped struct {
	pending []byte
	// overrun means that the client fell too far behind to be given more.
	overrun bool
	wake    chan struct{}
}

func (c *tapped) add(raw []byte) {
	if c.overrun = c.overrun || len(c.pending) > maxTapped; !c.overrun {
		c.pending = append(c.pending, raw...)
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (t *task) tap(w *wire) {
	c := &tapped{wake: make(chan struct{}, 1)}
	t.mu.Lock()
	t.taps = append(t.taps, c)
	t.mu.Unlock()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.taps = slices.DeleteFunc(t.taps, func(other *tapped) bool { return other == c })
	}()
	stopped := w.hangUp().Done()
	for last, m := false, (message{Accepted: true}); ; {
		_ = w.SetWriteDeadline(time.Now().Add(answerTime))
		if w.send(m) != nil || last {
			return
		}
		select {
		case <-c.wake:
		case <-t.done:
			last = true
		case <-stopped:
			t.catchUp()
			last = true
		}
		t.mu.Lock()
		m, last, c.pending = message{Output: c.pending}, last || c.overrun, nil
		t.mu.Unlock()
	}
}

// catchUp gives the pumps a moment to take what the command has written.
func (t *task) catchUp() {
	const patience, pause = 50 * time.Millisecond, 200 * time.Microsecond
	t.mu.Lock()
	pumps := t.pumps
	t.mu.Unlock()
	for start := time.Now(); slices.ContainsFunc(pumps, (*pump).behind) && time.Since(start) < patience; {
		time.Sleep(pause)
	}
}
