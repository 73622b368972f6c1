package tasks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/events"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// Send types into the task. Queued means that it has not taken all of it yet.
func (t *Task) Send(ctx context.Context, input runner.Input) (queued bool, err error) {
	queued, _, err = t.send(ctx, input)
	return queued, err
}

// Exchange is Send, followed by a poll for the response.
func (t *Task) Exchange(ctx context.Context, input runner.Input, poll Poll) (queued bool, reply Reply, err error) {
	poll.began = time.Now()
	queued, before, err := t.send(ctx, input)
	if err != nil {
		return false, Reply{}, err
	}
	poll.typed = &typedInput{offset: before.Size, echo: slices.Concat(input.Text, []byte("\n"))}
	if reply, err = t.Poll(ctx, poll); err != nil {
		err = fmt.Errorf("the input was sent, but no response could be read: %w", err)
	}
	return queued, reply, err
}

// send also returns the task's status just before the input.
func (t *Task) send(ctx context.Context, input runner.Input) (queued bool, before runner.Status, err error) {
	if len(input.Text) == 0 && !input.Enter && len(input.Keys) == 0 && !input.EOF {
		return false, before, errors.New("there is nothing to send; give input, keys or eof")
	}
	if err := checkText("input", string(input.Text)); err != nil {
		return false, before, err
	}
	if _, err := t.tasks.config.Settings(); err != nil {
		return false, before, fmt.Errorf("nothing was sent, since the settings may hold a rule: %w", err)
	}
	if err := t.guardSend(ctx, input); err != nil {
		return false, before, err
	}
	own := t.tasks.terminals.OfTask(t)
	if input.Enter {
		defer t.awaitTurn(ctx, own)()
	}
	// A full disk has no room for the lock, and must not keep a prompt from being answered.
	unlock, err := own.Lock(ctx)
	if err == nil {
		defer unlock()
	} else if errors.Is(err, terminal.ErrBusy) || ctx.Err() != nil {
		return false, before, err
	}
	if before, err = t.liveStatus(ctx); err != nil {
		return false, before, fmt.Errorf("nothing was sent: %w", err)
	}
	if input.Enter {
		own.NoteRawLine()
	}
	queued, err = t.Runner().Send(ctx, input)
	if errors.Is(err, runner.ErrGone) {
		return false, before, advice.Errorf("task %s has just ended", t.record.ID).Next("%s gives its output", advice.Poll)
	} else if err == nil && before.Result == nil {
		t.told(ctx, before) // the prompt has its answer
	}
	return queued, before, err
}

// awaitTurn lets another call's REPL command return first, so that a line does not land
// in its output. It waits only briefly, since the line may answer a question that went unseen.
func (t *Task) awaitTurn(ctx context.Context, own terminal.Terminal) (release func()) {
	const longestWait = 2 * time.Second
	status, err := t.Status(ctx, noWait)
	if asks := status.Waiting != prompts.Working && status.Waiting != prompts.REPL; err == nil && !asks {
		if release, err := own.Hold(ctx, longestWait); err == nil {
			return release
		}
	}
	return func() {}
}

// Kill ends the task's whole process tree.
func (t *Task) Kill(ctx context.Context) error {
	ts := t.tasks
	_ = t.process().Signal(syscall.SIGCONT) // a stopped runner could not do it
	if _, err := t.liveStatus(ctx); err != nil {
		return err
	}
	// Before the signal, so that the caller is not woken for its own kill.
	ts.events.MarkReported(events.Key{Subject: t.record.ID, Kind: events.Ended})
	survivors, err := t.Runner().Kill(ctx)
	if len(survivors) > 0 {
		return fmt.Errorf("these processes survived SIGKILL, as another user's do: %s; end them with sudo", someOf(survivors))
	}
	if err != nil && !errors.Is(err, runner.ErrGone) {
		return err
	}
	status, err := t.Status(ctx, noWait)
	t.MarkTold(status)
	if ts.server && stateOf(status) == store.Killed {
		t.folder.Leave(store.Unread(t.record.Project))
	}
	return err
}

// liveStatus fails unless something of the task runs.
func (t *Task) liveStatus(ctx context.Context) (runner.Status, error) {
	status, err := t.Status(ctx, noWait)
	if err == nil && !status.Live {
		err = advice.Errorf("task %s is not running (%s)", t.record.ID, stateOf(status)).Next("%s gives its output", advice.Poll)
	}
	return status, err
}
