package tasks

import (
	"context"
	"errors"
	"slices"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/advice"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/prompts/lazy"
	"cuemux/store"
)

// Poll carries out [api.Poll].
func (ts *Tasks) Poll(ctx context.Context, call api.Call, request api.Poll) (api.Reply, error) {
	poll, err := ts.pollFor(call, request.Polling)
	if err != nil {
		return api.Reply{}, err
	}
	t, err := ts.FindShown(ctx, request.Task)
	if err != nil {
		return api.Reply{}, err
	}
	reply, err := t.poll(ctx, poll)
	reply.ID = t.Ref()
	return reply, err
}

// poll waits until a reply is due, and returns the output not yet returned.
func (t *Task) poll(ctx context.Context, poll Poll) (api.Reply, error) {
	notes, err := t.moveDeadline(ctx, poll)
	if err != nil {
		return api.Reply{}, err
	}
	reply, err := t.pollOnce(ctx, poll)
	reply.Notes = slices.Concat(poll.notes, notes, reply.Notes)
	return reply, err
}

func (t *Task) pollOnce(ctx context.Context, poll Poll) (api.Reply, error) {
	for deadline := t.tasks.endOfWait(poll); ; {
		waited, err := t.await(ctx, poll, deadline)
		if err != nil {
			return api.Reply{}, err
		}
		reply, err := t.reply(ctx, poll, waited)
		if errors.Is(err, errPromptGone) {
			continue
		} else if err == nil {
			reply.Notes = append(reply.Notes, t.tasks.endedMeanwhile(ctx, poll.caller)...)
		}
		return reply, err
	}
}

// errPromptGone means that the prompt which ended a wait is no longer open: somebody
// else has answered it, or the program is running a timer. Nothing was consumed.
var errPromptGone = errors.New("the prompt has gone")

// reply returns the unread output with the task's state and notes, and marks all that as told.
func (t *Task) reply(ctx context.Context, poll Poll, waited waitResult) (reply api.Reply, err error) {
	screen := ""
	if poll.Screen && !t.isOver() {
		screen, _ = t.Runner().MarkedScreen(ctx) // once it has ended, its output serves
	}
	var hints []string
	promptGone := false
	status, before, err := t.advance(ctx, func(status runner.Status, before store.Position) store.Position {
		if promptGone = waited.asked && status.Result == nil && status.Waiting == prompts.Working; promptGone {
			return before
		}
		reply = t.statusReply(status)
		log := t.Log(status)
		after := readToEnd(status, log, before)
		switch {
		case poll.Screen && status.Live: // the screen uses up no output
			reply.Output = screen
			after.Offset, after.Draft, after.AltStart = before.Offset, before.Draft, before.AltStart
		case poll.Whole:
			reply.Output = t.excerpt(ctx, status, log, 0, limitOf(poll))
		default:
			reply.Output = t.excerpt(ctx, status, log, unreadFrom(before, status, log), limitOf(poll))
		}
		if !before.Done || poll.Whole {
			reply.Output = t.withFilteredCause(ctx, status, reply.Output, limitOf(poll))
		}
		reply.Output = t.withFilteredQuestion(status, reply.Output)
		if status.Live && (poll.Screen || status.Waiting == prompts.Fullscreen) {
			reply.Output = withoutBlankRows(reply.Output)
		}
		after.Search = waited.search
		hints, after.Hints = t.newHints(ctx, status, poll, waited, before.Hints)
		return after
	})
	if err != nil {
		return api.Reply{}, err
	} else if promptGone {
		return api.Reply{}, errPromptGone
	}
	reply.Notes = append(append(hints, t.notes(ctx, reply, status, before)...), t.waitNotes(ctx, status, poll, waited)...)
	t.markReportedAndTrack(poll.caller, status)
	if status.Live || !before.Done {
		t.tasks.news.follow(t, poll.caller, status)
	}
	return reply, nil
}

var blankRows = lazy.Regexp(`\n{3,}`)

// withoutBlankRows leaves one empty line for each empty area within a screen.
func withoutBlankRows(screen string) string {
	return blankRows().ReplaceAllString(strings.TrimLeft(screen, "\n"), "\n\n")
}

// statusReply is a reply without output or notes.
func (t *Task) statusReply(status runner.Status) api.Reply {
	reply := api.Reply{ID: t.Ref(), State: stateOf(status), Elapsed: t.elapsed(status), Result: status.Result}
	if status.Result == nil {
		reply.Waiting, reply.StdinOpen, reply.Pane = status.Waiting, status.StdinOpen, t.pane()
	}
	if left, has := status.TimeLeft(t.record); has {
		reply.Left = &left
	}
	t.tellFolder(&reply)
	return reply
}

// Finish waits for the result of a task whose output was streamed, which counts
// as read, and returns it with its notes.
func (t *Task) Finish(ctx context.Context, call api.Call) (store.Result, []string, error) {
	ctx = advice.WithFace(ctx, call.Face)
	for {
		reply, err := t.poll(ctx, Poll{Wait: config.MaxWait, MaxOutput: 1})
		if err != nil {
			return store.Result{}, nil, err
		}
		if reply.Result != nil {
			return *reply.Result, reply.Notes, nil
		}
	}
}
