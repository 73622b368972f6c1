package orchestrator

import (
	"context"
	"reflect"
	"time"

	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// Reply is a task's new output and its state.
type Reply struct {
	ID, Output string
	State      store.State
	Elapsed    time.Duration
	// Result is nil while the shell runs; the fields after it hold only then.
	Result    *store.Result
	Waiting   prompts.Waiting
	StdinOpen bool
	Pane      string
	Notes     []string
}

// Poll waits until a reply is due, and returns the output not yet returned.
func (t *Task) Poll(ctx context.Context, poll Poll) (Reply, error) {
	matched, err := t.await(ctx, poll)
	if err != nil {
		return Reply{}, err
	}
	screen := ""
	if poll.Screen && !t.isOver() {
		screen, _ = t.Runner().Screen(ctx) // once it has ended, its output serves
	}
	output, status, before, err := t.take(ctx, poll)
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{ID: t.record.ID, Output: output, State: stateOf(status), Elapsed: t.elapsed(status), Result: status.Result}
	if poll.Screen && status.Live {
		reply.Output = screen
	}
	if status.Result == nil {
		reply.Waiting, reply.StdinOpen, reply.Pane = status.Waiting, status.StdinOpen, t.pane()
	}
	reply.Notes = t.notes(reply, status, before)
	if poll.Pattern != nil && !matched && status.Result == nil {
		reply.Notes = append(reply.Notes, "wait_for has not matched yet")
	}
	reply.Notes = append(reply.Notes, t.tasks.endedSince(t, status)...)
	return reply, nil
}

// take returns the unread output and marks it as read. The status is fetched
// under the position's lock, so that it is never older than the position.
func (t *Task) take(ctx context.Context, poll Poll) (output string, status runner.Status, before store.Position, err error) {
	t.taking.Lock()
	defer t.taking.Unlock()
	moved := false
	move := func(position *store.Position) bool {
		moved, before = true, t.further(*position)
		if status, err = t.Status(ctx, noWait); err != nil {
			return false
		}
		log := t.Log(status)
		after := store.Position{Offset: log.Size(), Prompt: before.Prompt, Done: status.Result != nil}
		if status.Waiting != prompts.Working {
			after.Prompt = status.Prompt
		}
		switch {
		case poll.Screen && status.Live: // a look at the screen uses up no output
			after.Offset, after.Draft, after.AltStart = before.Offset, before.Draft, before.AltStart
		case status.Live:
			after.Offset, after.Draft, after.AltStart = status.Tail.Offset, status.Tail.Text, altStart(status)
			fallthrough
		default:
			from := int64(0)
			if !poll.Whole {
				from = unreadFrom(before, status, log)
			}
			output = excerpt(log, t.record.ID, from, poll.MaxOutput)
		}
		if err = ctx.Err(); err == nil {
			t.replaced, *position, t.position = *position, after, after
		}
		return err == nil
	}
	if _ = t.folder.Advance(ctx, move); !moved { // the disk is full or read-only
		move(new(t.folder.Position()))
	}
	if err == nil && !status.Live {
		t.folder.Leave(store.Unread(t.record.Project))
	}
	return output, status, before, err
}

func altStart(status runner.Status) *int64 {
	if status.Display == nil || !status.Display.AltScreen {
		return nil
	}
	return &status.Display.AltStart
}

// unreadFrom returns where the output not yet returned begins. What takes the
// place of an alternate screen is new even if it reads the same: `vim f; cat f`.
func unreadFrom(position store.Position, status runner.Status, log *store.Log) int64 {
	next := position.Next(log)
	if then, now := position.AltStart, altStart(status); then != nil && (now == nil || *now != *then) {
		return min(next, max(*then, position.Offset))
	}
	return next
}

// further picks the stored position, unless this process's could not be stored.
func (t *Task) further(stored store.Position) store.Position {
	if reflect.DeepEqual(stored, store.Position{}) || reflect.DeepEqual(stored, t.replaced) {
		return t.position
	}
	return stored
}

func (t *Task) currentPosition() store.Position {
	t.taking.Lock()
	defer t.taking.Unlock()
	return t.further(t.folder.Position())
}

// Finish waits for the result of a task whose output was streamed, which counts
// as read, and returns it with its notes.
func (t *Task) Finish(ctx context.Context) (store.Result, []string, error) {
	for {
		reply, err := t.Poll(ctx, Poll{Wait: MaxWait, MaxOutput: 1})
		if err != nil {
			return store.Result{}, nil, err
		}
		if reply.Result != nil {
			return *reply.Result, reply.Notes, nil
		}
	}
}
