package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/events"
	"cuemux/store"
)

// PollMany carries out [api.PollMany]. MaxOutput is shared out.
func (ts *Tasks) PollMany(ctx context.Context, call api.Call, request api.PollMany) (replies api.Replies, err error) {
	const mostPolled = 1024
	if len(request.Tasks) > mostPolled {
		return replies, fmt.Errorf("task_ids: %d ids are above the limit of %d", len(request.Tasks), mostPolled)
	}
	poll, err := ts.pollFor(call, request.Polling)
	if err != nil {
		return replies, err
	}
	tasks := make([]*Task, len(request.Tasks))
	for i, id := range request.Tasks {
		if tasks[i], err = ts.FindShown(ctx, id); err != nil {
			return replies, err
		}
	}
	stale := !slices.ContainsFunc(tasks, func(t *Task) bool { return !t.currentPosition().Done })
	list, err := ts.pollMany(ctx, tasks, request.All, poll)
	return api.Replies{List: list, Stale: stale && err == nil}, err
}

func (ts *Tasks) pollMany(ctx context.Context, tasks []*Task, all bool, poll Poll) ([]api.Reply, error) {
	if poll.hasCondition() || poll.Screen {
		return nil, errors.New("wait_for, wait_port, settle and screen apply to one task; give task_id, not task_ids")
	}
	var ids, notes []string
	var watched []*Task
	for _, t := range tasks {
		if slices.Contains(ids, t.record.ID) {
			continue
		}
		moved, err := t.moveDeadline(ctx, poll)
		if err == nil {
			t = t.Watch()
			_, err = t.Status(ctx, noWait)
		}
		if err != nil {
			return nil, fmt.Errorf("task %s: %w", t.Ref(), err)
		}
		ids, watched, notes = append(ids, t.record.ID), append(watched, t), append(notes, moved...)
	}
	due, err := ts.awaitMany(ctx, ids, watched, all, poll)
	if err != nil {
		return nil, err
	}
	var replies, others []api.Reply
	poll.shares = len(due)
	for _, t := range watched {
		if !slices.Contains(due, t) {
			status := t.last()
			t.markReportedAndTrack(poll.caller, status)
			others = append(others, t.statusReply(status))
			continue
		}
		// Once one task's output is taken, neither a cancellation nor a failure may lose it.
		reply, err := t.reply(context.WithoutCancel(ctx), poll, waitResult{})
		if err != nil {
			reply = t.statusReply(t.last())
			reply.Notes = []string{"its output could not be read: " + advice.Text(ctx, err)}
		}
		replies = append(replies, reply)
	}
	if replies = append(replies, others...); len(replies) > 0 {
		last := &replies[len(replies)-1]
		last.Notes = slices.Concat(last.Notes, poll.notes, slices.Compact(notes), ts.endedMeanwhile(ctx, poll.caller))
	}
	return replies, nil
}

// awaitMany returns the tasks that have something to report when the wait is over.
func (ts *Tasks) awaitMany(ctx context.Context, ids []string, tasks []*Task, all bool, poll Poll) (due []*Task, err error) {
	// Output wakes the wait too, so positions are read once.
	positions := make([]positionOf, len(tasks))
	for i, t := range tasks {
		positions[i] = positionOf{t, t.currentPosition()}
	}
	allEnded := func() bool { return !slices.ContainsFunc(tasks, func(t *Task) bool { return t.last().Result == nil }) }
	_, _, err = ts.events.Wait(ctx, events.Wait{
		Subjects: ids, All: all, Timeout: time.Until(ts.endOfWait(poll)),
		Due: func(i int) (bool, error) {
			// An end that was reported before must not end a wait for the others.
			ended := tasks[i].last().Result != nil
			return positions[i].hasNews() || ended && (all || allEnded()), nil
		},
	})
	for _, p := range positions {
		status := p.task.last()
		childrenWrote := status.Result != nil && status.Size > p.position.Offset+int64(len(p.position.Draft))
		if p.hasNews() || childrenWrote || poll.Whole && status.Result != nil {
			due = append(due, p.task)
		}
	}
	return due, cmp.Or(err, ctx.Err())
}

// positionOf is a task with its read position at the start of a wait.
type positionOf struct {
	task     *Task
	position store.Position
}

// hasNews reports an end or a prompt that no reply had reported.
func (p positionOf) hasNews() bool {
	status := p.task.last()
	return status.Result != nil && !p.position.Done || promptIsDue(status, p.position, Poll{})
}
