package tasks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/runner"
	"cuemux/prompts"
)

// Send carries out [api.Send].
func (ts *Tasks) Send(ctx context.Context, call api.Call, request api.Send) (api.Sent, error) {
	t, err := ts.FindShown(ctx, request.Task)
	if err != nil {
		return api.Sent{}, err
	}
	usual := ts.defaults.SendWait
	if !call.Caller.OverMCP && !t.record.Yielded { // A person must not use up an agent's output.
		usual = 0
	}
	poll, err := newPoll(call, request.Wait, usual)
	if err != nil {
		return api.Sent{}, err
	}
	if poll.began = time.Now(); request.For == nil && !request.HasCondition() {
		poll.Settle = config.SendSettle
	}
	receipt, before, err := t.send(ctx, call, request.Input, poll.Wait == 0)
	sent := api.Sent{Queued: receipt.Queued, Taken: receipt.Taken}
	if errors.Is(err, runner.ErrTypedSince) || errors.Is(err, runner.ErrUnseen) {
		sent.Reply = t.showQuestion(ctx, poll)
		return sent, fmt.Errorf("%w; read what it shows now, and answer that", err)
	} else if err != nil || poll.Wait == 0 {
		return sent, err
	}
	poll.typed = &typedInput{offset: before.Size, echo: slices.Concat(request.Input.Text, []byte("\n"))}
	reply, err := t.poll(ctx, poll)
	if err != nil {
		return api.Sent{}, fmt.Errorf("the input was sent, but no response could be read: %w", err)
	}
	sent.Reply = &reply
	return sent, nil
}

// send types into the task; ahead says that the caller will not wait for the response.
// It also returns the task's status just before the input.
func (t *Task) send(ctx context.Context, call api.Call, input runner.Input, ahead bool) (receipt runner.Receipt, before runner.Status, err error) {
	if len(input.Text) == 0 && !input.Enter && len(input.Keys) == 0 && !input.EOF {
		return receipt, before, errors.New("there is nothing to send; give input, keys or eof")
	}
	if err := checkText("input", string(input.Text)); err != nil {
		return receipt, before, err
	}
	own := t.tasks.terminals.OfTask(t)
	if input.Enter {
		defer t.awaitTurn(ctx, own)()
	}
	typing := guard.Typing{Text: string(input.Text), Enter: input.Enter, Keys: input.Keys}
	if input.EOF {
		typing.Keys = append(slices.Clip(typing.Keys), "C-d")
	}
	keyboard, err := t.tasks.guard.Open(ctx, call, own, typing)
	if err != nil {
		return receipt, before, err
	}
	defer keyboard.Unlock()
	if before, err = t.liveStatus(ctx); err != nil {
		return receipt, before, fmt.Errorf("nothing was sent: %w", err)
	}
	if input.Enter {
		own.NoteRawLine()
	}
	if byPerson := ahead && !call.Caller.OverMCP; !byPerson { // a person sees the task's screen, so their input needs no check
		input.Seen, input.Ahead = t.seen(), ahead
	}
	if before.Waiting == prompts.Password {
		t.tasks.user.NotePassword(string(input.Text))
	}
	receipt, err = keyboard.Send(ctx, input)
	if errors.Is(err, runner.ErrGone) {
		return receipt, before, advice.Errorf("task %s has just ended", t.Ref()).Next("%s gives its output", advice.Poll)
	} else if err == nil && before.Result == nil {
		t.markReportedAndTrack(call.Caller, before) // the prompt has its answer
	}
	return receipt, before, err
}

// awaitTurn lets another call's REPL command return first, so that a line does not land
// in its output. It waits only briefly, since the line may answer a question that went unseen.
func (t *Task) awaitTurn(ctx context.Context, own terminal.Terminal) (release func()) {
	const longestWait = 2 * time.Second
	status, err := t.Status(ctx, noWait)
	if asks := status.Waiting != prompts.Working && status.Waiting != prompts.REPL; err == nil && !asks {
		if release, err := own.Reserve(ctx, longestWait); err == nil {
			return release
		}
	}
	return func() {}
}

// liveStatus fails unless something of the task runs.
func (t *Task) liveStatus(ctx context.Context) (runner.Status, error) {
	status, err := t.Status(ctx, noWait)
	if err == nil && !status.Live {
		err = advice.Errorf("task %s is not running (%s)", t.Ref(), stateOf(status)).Next("%s gives its output", advice.Poll)
	}
	return status, err
}
