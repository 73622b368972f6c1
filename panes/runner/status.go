package runner

import (
	"context"
	"slices"
	"time"

	"cuemux/prompts"
	"cuemux/store"
)

// reportEvery is how often a watcher hears that there is more output.
const reportEvery = 250 * time.Millisecond

// changes counts a task's changes and wakes those who wait for one.
type changes struct {
	revision uint64
	// lastEvent is the revision at which state or prompt last changed.
	lastEvent uint64
	// Each is closed at the next such change, and made only when somebody waits.
	anyChange, nextEvent chan struct{}
}

func wake(waiters *chan struct{}) {
	if *waiters != nil {
		close(*waiters)
		*waiters = nil
	}
}

func (c *changes) output() {
	c.revision++
	wake(&c.anyChange)
}

func (c *changes) event() {
	c.output()
	c.lastEvent = c.revision
	wake(&c.nextEvent)
}

// after returns a channel for the change that the wait is for, or nil if that
// has happened.
func (c *changes) after(wait Wait) <-chan struct{} {
	last, waiters := c.lastEvent, &c.nextEvent
	if wait.Output {
		last, waiters = c.revision, &c.anyChange
	}
	if last > wait.Since {
		return nil
	}
	if *waiters == nil {
		*waiters = make(chan struct{})
	}
	return *waiters
}

// await returns when the wait is over, or the task is.
func (t *task) await(ctx context.Context, wait Wait) {
	t.mu.Lock()
	changed := t.changes.after(wait)
	t.mu.Unlock()
	if changed == nil || wait.For <= 0 {
		return
	}
	select {
	case <-changed:
	case <-t.done:
	case <-ctx.Done():
	case <-time.After(wait.For):
	}
}

func (t *task) status(withText bool) Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.statusLocked(withText)
}

func (t *task) statusLocked(withText bool) Status {
	s := Status{
		Revision: t.changes.revision, Result: t.result, Live: t.live, Children: t.children, Died: t.orphans.died,
		Waiting: t.watch.waiting, Prompt: t.watch.prompt, StdinOpen: t.stdinOpen(), Size: t.onDisk.size,
		Keys:        t.watch.lacksTerminal && t.watch.waiting != prompts.Working,
		OfferedKeys: t.watch.offeredKeys, Held: len(t.input.held.lines), Unsent: t.input.held.unsent, Delayed: t.delayed,
	}
	if t.result == nil {
		s.Deadline = t.deadline.state()
	} else { // The shell that they were held for has gone.
		s.Held, s.Unsent = 0, s.Unsent+s.Held
	}
	if t.onDisk.trouble != nil {
		s.Trouble = t.onDisk.trouble.Error()
	}
	if withText || !t.live {
		s.Tail = &store.Tail{Mark: t.onDisk.settled.Mark, Text: append(slices.Clone(t.onDisk.settled.Text), t.onDisk.unsettled...)}
		s.View, s.Quiet = new(t.view()), time.Since(t.watch.activeAt)
		s.Size, s.Display = s.Tail.Offset+int64(len(s.Tail.Text)), new(t.cleaner.Display())
		s.Display.AltStart = t.onDisk.altStart
	}
	return s
}

// report sends the status whenever it changes, until the task is over or the
// watcher has gone. Output alone is reported only now and then. It returns whether the last status was sent.
func (t *task) report(ctx context.Context, to *wire) (delivered bool) {
	const forever = 1<<63 - 1
	for seen := uint64(0); ctx.Err() == nil; {
		t.await(ctx, Wait{For: reportEvery, Since: seen})
		t.await(ctx, Wait{For: forever, Since: seen, Output: true})
		status := t.status(false)
		if err := to.send(message{Status: &status}); err != nil || !status.Live {
			return err == nil
		}
		seen = status.Revision
	}
	return false
}
