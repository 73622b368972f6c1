package orchestrator

import (
	"context"
	"fmt"

	"cuemux/store"
)

// This file holds what a server on another machine needs to recover from a lost
// request or reply: a task id that it knows in advance, and a way to reread output.

type taskIDKey struct{}

// WithTaskID returns a context in which a new task gets this id, which must
// have the form of [store.Home.NewTask]'s.
func WithTaskID(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, taskIDKey{}, id)
}

// newFolder returns the folder for a new task. It refuses a given id that is in use.
func (ts *Tasks) newFolder(ctx context.Context) (store.Task, error) {
	home := ts.config.Home
	id, given := ctx.Value(taskIDKey{}).(string)
	if !given {
		return home.NewTask(), nil
	}
	if ts.known(id) != nil || len(home.Find(id)) > 0 {
		return store.Task{}, fmt.Errorf("the command was not started, since task %s exists already", id)
	}
	return store.Task{Home: home, ID: id}, nil
}

// Position returns how far polls have read the task.
func (t *Task) Position() store.Position { return t.currentPosition() }

// Rewind makes all that was read since an earlier position unread again.
func (t *Task) Rewind(ctx context.Context, to store.Position) error {
	t.taking.Lock()
	defer t.taking.Unlock()
	t.position = to
	err := t.folder.Advance(ctx, func(position *store.Position) bool {
		t.replaced, *position = *position, to
		return true
	})
	if err == nil && !to.Done {
		err = t.folder.MarkUnread(t.record.Project)
	}
	return err
}
