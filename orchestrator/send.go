package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"cuemux/panes/runner"
)

// Send types into the task. Queued means that it has not taken all of it yet.
func (t *Task) Send(ctx context.Context, input runner.Input) (queued bool, err error) {
	if len(input.Text) == 0 && !input.Enter && len(input.Keys) == 0 && !input.EOF {
		return false, errors.New("there is nothing to send; give input, keys or eof")
	}
	if err := checkText("input", string(input.Text)); err != nil {
		return false, err
	}
	if err := t.checkLive(ctx); err != nil {
		return false, fmt.Errorf("%w; nothing was sent", err)
	}
	if queued, err = t.Runner().Send(ctx, input); errors.Is(err, runner.ErrGone) {
		return false, fmt.Errorf("task %s has just ended; zsh_poll gives its output", t.record.ID)
	}
	return queued, err
}

// Kill ends the task's whole process tree.
func (t *Task) Kill(ctx context.Context) error {
	_ = t.process().Signal(syscall.SIGCONT) // a stopped runner could not do it
	if err := t.checkLive(ctx); err != nil {
		return err
	}
	survivors, err := t.Runner().Kill(ctx)
	if len(survivors) > 0 {
		return fmt.Errorf("these processes survived SIGKILL, as another user's do: %s; end them with sudo", someOf(survivors))
	}
	if err != nil && !errors.Is(err, runner.ErrGone) {
		return err
	}
	status, err := t.Status(ctx, noWait)
	t.tasks.mu.Lock()
	defer t.tasks.mu.Unlock()
	if status.Result != nil { // the client knows, and needs no note
		delete(t.tasks.yielded, t.record.ID)
	}
	return err
}

func (t *Task) checkLive(ctx context.Context) error {
	status, err := t.Status(ctx, noWait)
	if err == nil && !status.Live {
		return fmt.Errorf("task %s is not running (%s); zsh_poll gives its output", t.record.ID, stateOf(status))
	}
	return err
}
