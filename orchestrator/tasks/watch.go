package tasks

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/events"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// Watch keeps a live task's [Task.Summary] current, and signals each change to
// [Tasks.Events]. It consumes nothing. Use the task that it returns, which is
// another value if this process watches the same task already.
func (t *Task) Watch() *Task {
	ts := t.tasks
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if watched := ts.live[t.record.ID]; watched != nil {
		return watched
	}
	if !t.isOver() {
		ts.live[t.record.ID] = t
		go ts.followOther(t)
	}
	return t
}

// followOther takes the statuses of a task that another process started.
func (ts *Tasks) followOther(t *Task) {
	for t.Runner().Watch(ts.life, t.observe) != nil && ts.life.Err() == nil {
		// The connection broke. Status finds out whether the task has ended.
		if status, err := t.Status(ts.life, noWait); err != nil || !status.Live || clock.Sleep(ts.life, time.Second) != nil {
			break
		}
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.live[t.record.ID] == t { // else this process had just started it
		delete(ts.live, t.record.ID)
	}
}

// interest is a task of which the client last heard that it runs.
type interest struct {
	task *Task
	// thread is the conversation that heard so.
	thread string
	noWake bool
}

// track publishes the task's events from now on, and has its end noted in a later reply.
func (ts *Tasks) track(t *Task, in interest) {
	in.task = t.Watch()
	ts.mu.Lock()
	ts.tracked[t.record.ID] = in
	ts.mu.Unlock()
	in.task.publish(in.task.last())
}

func (ts *Tasks) untrack(id string) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	delete(ts.tracked, id)
}

// eventKey names the end or the prompt that a status shows, if any.
func (t *Task) eventKey(status runner.Status) (key events.Key, isEvent bool) {
	if status.Result != nil {
		return events.Key{Subject: t.record.ID, Kind: events.Ended}, true
	}
	return events.Key{Subject: t.record.ID, Kind: events.Asked, ID: strconv.FormatUint(status.Prompt, 10)}, status.Waiting != prompts.Working
}

// publish wakes the waits on the task, and makes an event of a tracked task's end or prompt.
func (t *Task) publish(status runner.Status) {
	ts := t.tasks
	ts.events.Changed(t.record.ID)
	key, isEvent := t.eventKey(status)
	if !isEvent {
		return
	}
	ts.mu.Lock()
	in, tracked := ts.tracked[t.record.ID]
	ts.mu.Unlock()
	if !tracked {
		return
	}
	event := events.Event{
		Key: key, State: string(stateOf(status)), Waiting: status.Waiting,
		Pane: t.record.Runner.Pane, Thread: in.thread, NoWake: in.noWake,
	}
	if stateOf(status) == store.Completed {
		event.ExitCode = &status.Result.ExitCode
	}
	ts.events.Publish(event)
}

// MarkTold records that a reply has told the client of the end or the prompt
// that a status shows, so that neither a wake-up nor a note repeats it.
func (t *Task) MarkTold(status runner.Status) {
	if key, isEvent := t.eventKey(status); isEvent {
		t.tasks.events.MarkReported(key)
	}
	if status.Result != nil {
		t.tasks.untrack(t.record.ID)
	}
}

// told is MarkTold that also tracks a task which the reply shows as running.
func (t *Task) told(ctx context.Context, status runner.Status) {
	t.MarkTold(status)
	if status.Result == nil {
		t.tasks.track(t, interest{thread: CallerOf(ctx).Thread, noWake: t.record.NoWake})
	}
}

// endedMeanwhile returns a note for each tracked task that has ended, once. The
// caller's own conversation is told, and the task of this reply is left out.
func (ts *Tasks) endedMeanwhile(ctx context.Context, except string) (notes []string) {
	const most = 10
	var ended []*Task
	ts.mu.Lock()
	for id, in := range ts.tracked {
		if id != except && (in.thread == "" || in.thread == CallerOf(ctx).Thread) && in.task.last().Result != nil {
			ended = append(ended, in.task)
		}
	}
	ts.mu.Unlock()
	for i, t := range ended {
		status := t.last()
		t.MarkTold(status)
		how := "state " + string(status.Result.State)
		if status.Result.State == store.Completed {
			how = fmt.Sprintf("exit %d", status.Result.ExitCode)
		}
		if i < most {
			remark := fmt.Sprintf("task %s (%s) has ended with %s", t.record.ID, prompts.Printable(t.shown(), 40), how)
			notes = append(notes, advice.Note(ctx, remark, "%s gives its output", advice.Poll))
		}
	}
	if len(ended) > most {
		notes = append(notes, advice.Note(ctx, fmt.Sprintf("%d more tasks have ended", len(ended)-most), "%s lists them", advice.ListTasks))
	}
	return notes
}
