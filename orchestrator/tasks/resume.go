package tasks

import (
	"context"
	"fmt"
	"strconv"

	"cuemux/orchestrator/internal/events"
	"cuemux/store"
)

// This file holds what a server on another machine needs to recover from a lost
// request or reply: a task id that it knows in advance, and a way to reread output.

// newFolder returns the folder for a new task. It refuses a given id that is in use.
func (ts *Tasks) newFolder(id string) (store.Task, error) {
	home := ts.config.Home
	if id == "" {
		return home.NewTask(), nil
	}
	if ts.known(id) != nil || len(home.Find(id)) > 0 {
		return store.Task{}, fmt.Errorf("the command was not started, since task %s exists already", ts.ref(id))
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

// Track takes over from an earlier process that told this conversation that the
// task runs. It returns false if the task's end has been reported since.
func (t *Task) Track(thread string) bool {
	ts, id, position := t.tasks, t.record.ID, t.currentPosition()
	if position.Done || !ts.events.IsNews(events.Key{Subject: id, Kind: events.Ended}) {
		return false
	}
	ts.events.MarkReported(events.Key{Subject: id, Kind: events.Asked, ID: strconv.FormatUint(position.Prompt, 10)})
	_, _ = t.Status(ts.life, noWait) // it may have ended meanwhile
	ts.track(t, thread, t.record.NoWake)
	return true
}
