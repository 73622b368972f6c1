package tasks

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"cuemux/orchestrator/api"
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
	if ts.live[t.record.ID] == t { // otherwise the entry is that of a task which this process started
		delete(ts.live, t.record.ID)
		if t.isOver() && t.last().Trouble != "" { // The disk may lack its result and its read position.
			ts.recent.Add(t.record.ID, t)
		}
	}
}

// track publishes the task's events from now on, and has its end noted in a later reply.
func (ts *Tasks) track(t *Task, thread string, noWake bool) {
	t = t.Watch()
	ts.events.Track(t.record.ID, events.Interest{Title: t.shown(), Thread: thread, NoWake: noWake})
	t.publish(t.last())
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
	in, tracked := ts.events.Tracked(t.record.ID)
	if !tracked {
		return
	}
	event := events.Event{
		Key: key, State: string(stateOf(status)), Waiting: status.Waiting,
		Pane: t.record.Runner.Pane, Thread: in.Thread, NoWake: in.NoWake,
	}
	if stateOf(status) == store.Completed {
		event.ExitCode = &status.Result.ExitCode
	}
	ts.events.Publish(event)
}

// MarkReported records that a reply has told the client of the end or the prompt
// that a status shows, so that neither a wake-up nor a note repeats it.
func (t *Task) MarkReported(status runner.Status) {
	if key, isEvent := t.eventKey(status); isEvent {
		t.tasks.events.MarkReported(key)
	}
	if status.Result != nil {
		t.tasks.events.Untrack(t.record.ID)
	}
}

// markReportedAndTrack is MarkReported that also tracks a task which the reply shows as running.
func (t *Task) markReportedAndTrack(caller api.Caller, status runner.Status) {
	t.MarkReported(status)
	if status.Result == nil {
		t.tasks.track(t, caller.Thread, t.record.NoWake)
	}
}

// endedMeanwhile returns a note for each tracked task of the caller's conversation that has ended,
// once, and then the news of those that go on.
func (ts *Tasks) endedMeanwhile(ctx context.Context, caller api.Caller) (notes []string) {
	const most = 10
	ended := ts.events.TakeEnded(caller.Thread)
	for _, task := range ended[:min(len(ended), most)] {
		how := "state " + task.End.State
		if task.End.ExitCode != nil {
			how = fmt.Sprintf("exit %d", *task.End.ExitCode)
		}
		remark := fmt.Sprintf("task %s (%s) has ended with %s", ts.ref(task.End.Subject), prompts.Printable(task.Title, 40), how)
		notes = append(notes, advice.Note(ctx, remark, "%s gives its output", advice.Poll))
	}
	if len(ended) > most {
		notes = append(notes, advice.Note(ctx, fmt.Sprintf("%d more tasks have ended", len(ended)-most), "%s lists them", advice.ListTasks))
	}
	return append(notes, ts.news.take(ctx, caller)...)
}
