package tasks

import (
	"context"
	"reflect"

	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// advance replaces the task's read position by the one that move returns, unless
// ctx has ended by then. It fetches the status under the position's lock, so that
// the status is never older than the position.
func (t *Task) advance(ctx context.Context, move func(runner.Status, store.Position) store.Position) (status runner.Status, before store.Position, err error) {
	t.taking.Lock()
	defer t.taking.Unlock()
	called := false
	update := func(stored *store.Position) bool {
		called, before = true, t.freshest(*stored)
		if status, err = t.Status(ctx, noWait); err != nil {
			return false
		}
		after := move(status, before)
		if err = ctx.Err(); err == nil {
			t.replaced, *stored, t.position = *stored, after, after
		}
		return err == nil
	}
	if watcher := t.tasks.ownPositions; watcher != nil {
		own, _ := watcher.Get(t.record.ID)
		update(&own)
		watcher.Add(t.record.ID, own)
		return status, before, err
	}
	_ = t.folder.Advance(ctx, update)
	if !called { // the disk is full or read-only
		update(new(t.folder.Position()))
	}
	if err == nil && !status.Live {
		t.folder.Leave(store.Unread(t.record.Project))
	}
	return status, before, err
}

// readToEnd returns the position after a reply with all the output and this status.
func readToEnd(status runner.Status, log *store.Log, before store.Position) store.Position {
	after := store.Position{Offset: log.Size(), Prompt: before.Prompt, Done: status.Result != nil, Hints: before.Hints, Seen: status.View}
	if status.Waiting != prompts.Working {
		after.Prompt = status.Prompt
	}
	if status.Live {
		after.Offset, after.Draft, after.AltStart = status.Tail.Offset, status.Tail.Text, altStart(status)
	}
	return after
}

// MarkRead counts the output so far, and an open prompt, as returned. It is for
// a caller that has shown them in another way, as after a REPL turn.
func (t *Task) MarkRead(ctx context.Context) error {
	_, _, err := t.advance(ctx, func(status runner.Status, before store.Position) store.Position {
		after := readToEnd(status, t.Log(status), before)
		after.Done = before.Done // the result's notes are still to be given
		return after
	})
	return err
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

// freshest returns the stored position, or this process's own if writing that to disk has failed.
func (t *Task) freshest(stored store.Position) store.Position {
	if reflect.DeepEqual(stored, store.Position{}) || reflect.DeepEqual(stored, t.replaced) {
		return t.position
	}
	return stored
}

func (t *Task) currentPosition() store.Position {
	if watcher := t.tasks.ownPositions; watcher != nil {
		own, _ := watcher.Get(t.record.ID)
		return own
	}
	t.taking.Lock()
	defer t.taking.Unlock()
	return t.freshest(t.folder.Position())
}
