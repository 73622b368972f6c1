package runner

import (
	"context"
	"errors"
	"sync"
	"time"

	"cuemux/store"
)

// Deadline is the state of a running task's deadline.
type Deadline struct {
	// Set is false for a task that may run for any time.
	Set  bool          `json:"set,omitempty"`
	Left time.Duration `json:"left,omitempty"`
	// Paused means that Left is not running down, because a prompt is open.
	Paused bool `json:"paused,omitempty"`
}

// TimeLeft returns the time to the task's deadline, or false if it has none or
// has ended. The record serves for a runner that does not report its deadline.
func (s Status) TimeLeft(record store.Record) (time.Duration, bool) {
	switch {
	case s.Result != nil:
		return 0, false
	case s.Deadline != nil:
		return s.Deadline.Left, s.Deadline.Set
	}
	return max(0, record.Timeout-time.Since(record.Started)), record.Timeout > 0
}

// Lengthen lets the task run for at least so long from now. It neither shortens
// nor adds a deadline, though a runner of an earlier release would do both.
// It returns ErrUnsupported if the runner is too old to do either.
func (c Client) Lengthen(ctx context.Context, fromNow time.Duration) error {
	_, err := c.call(ctx, message{Op: opDeadline, Timeout: fromNow}, answerTime)
	return err
}

// lengthen needs no lock of the task.
func (t *task) lengthen(fromNow time.Duration) error {
	t.idleness.spare(time.Now().Add(fromNow))
	return t.deadline.lengthen(fromNow)
}

// countdown is the arithmetic of a deadline whose clock can be paused.
type countdown struct {
	// due is zero without a deadline. It does not include the current pause.
	due time.Time
	// pausedAt is zero while no prompt is open.
	pausedAt time.Time
	// allowance is how much longer the clock may stand still. Only input renews
	// it, so a program that keeps asking with nobody there still ends.
	allowance, fullAllowance time.Duration
}

// account moves the deadline by the pause so far.
func (c *countdown) account(now time.Time) {
	if c.pausedAt.IsZero() {
		return
	}
	pause := min(now.Sub(c.pausedAt), c.allowance)
	if !c.due.IsZero() {
		c.due = c.due.Add(pause)
	}
	c.allowance -= pause
	c.pausedAt = now
}

func (c *countdown) set(now time.Time, timeout time.Duration) {
	c.renew(now)
	c.due = time.Time{}
	if timeout > 0 {
		c.due = now.Add(timeout)
	}
}

func (c *countdown) lengthen(now time.Time, timeout time.Duration) {
	if state := c.state(now); state.Set && state.Left < timeout {
		c.set(now, timeout)
	}
}

func (c *countdown) renew(now time.Time) {
	c.account(now)
	c.allowance = c.fullAllowance
}

func (c *countdown) pause(now time.Time, paused bool) {
	c.account(now)
	c.pausedAt = time.Time{}
	if paused {
		c.pausedAt = now
	}
}

func (c *countdown) state(now time.Time) Deadline {
	c.account(now)
	if c.due.IsZero() {
		return Deadline{}
	}
	return Deadline{Set: true, Left: max(0, c.due.Sub(now)), Paused: !c.pausedAt.IsZero() && c.allowance > 0}
}

// deadline is a countdown on the real clock. It has its own lock, which is never
// held across a system call, so nothing that the task does can delay it.
type deadline struct {
	// timer fires when the deadline has passed.
	timer *time.Timer

	mu        sync.Mutex // guards all below
	countdown countdown
	// timeout is counted from the shell's start, which may await an approval.
	timeout       time.Duration
	started, over bool
}

func newDeadline(timeout, pauseLimit time.Duration) *deadline {
	d := &deadline{timer: time.NewTimer(time.Hour), timeout: timeout, countdown: countdown{fullAllowance: pauseLimit}}
	d.timer.Stop()
	return d
}

// update changes the countdown and sets the timer to match.
func (d *deadline) update(change func(c *countdown, now time.Time)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.over {
		return errors.New("the command has already ended, so it has no deadline to change")
	}
	now := time.Now()
	change(&d.countdown, now)
	switch state := d.countdown.state(now); {
	case !state.Set:
		d.timer.Stop()
	case state.Paused:
		d.timer.Reset(state.Left + d.countdown.allowance)
	default:
		d.timer.Reset(state.Left)
	}
	return nil
}

func (d *deadline) lengthen(timeout time.Duration) error {
	return d.update(func(c *countdown, now time.Time) {
		if d.started {
			c.lengthen(now, timeout)
		} else if d.timeout > 0 {
			d.timeout = max(d.timeout, timeout)
		}
	})
}

func (d *deadline) start() {
	_ = d.update(func(c *countdown, now time.Time) {
		d.started = true
		c.set(now, d.timeout)
	})
}

// pause stops the clock while a prompt is open, or starts it again.
func (d *deadline) pause(paused bool) {
	_ = d.update(func(c *countdown, now time.Time) { c.pause(now, paused) })
}

// renew is called after input, which shows that somebody attends to the task.
func (d *deadline) renew() { _ = d.update((*countdown).renew) }

// stop is called once the shell has ended or is being killed.
func (d *deadline) stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.over = true
	d.timer.Stop()
}

func (d *deadline) state() *Deadline {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.started {
		return &Deadline{Set: d.timeout > 0, Left: d.timeout, Paused: true}
	}
	return new(d.countdown.state(time.Now()))
}
