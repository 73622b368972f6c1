package tasks

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/events"
	"cuemux/panes/runner"
	"cuemux/store"
)

// Kill carries out [api.Kill].
func (ts *Tasks) Kill(ctx context.Context, call api.Call, request api.Kill) (api.Ref, error) {
	t, err := ts.FindShown(ctx, request.Task)
	if err != nil {
		return "", err
	}
	reason := ""
	if !call.Caller.OverMCP {
		reason = "a person ended it"
	}
	if err := t.Kill(ctx, reason); err != nil {
		return "", err
	}
	return t.Ref(), nil
}

// Kill ends the task's whole process tree. A reason goes into its result.
func (t *Task) Kill(ctx context.Context, reason string) error {
	ts := t.tasks
	_ = t.process().Signal(syscall.SIGCONT) // a stopped runner could not carry out the kill
	if !t.mayAwaitCheckpoint() {
		if _, err := t.liveStatus(ctx); err != nil {
			return err
		}
	}
	// This comes before the kill, so that the caller is not woken by the end that it asked for.
	ts.events.Silence(events.Key{Subject: t.record.ID, Kind: events.Ended})
	survivors, err := t.Runner().Kill(ctx, reason)
	if len(survivors) > 0 {
		return fmt.Errorf("these processes survived SIGKILL, as another user's do: %s; end them with sudo", someOf(survivors))
	}
	if err != nil && !errors.Is(err, runner.ErrGone) {
		return err
	}
	status, err := t.Status(ctx, noWait)
	t.MarkReported(status)
	if ts.config.Server && stateOf(status) == store.Killed {
		t.folder.Leave(store.Unread(t.record.Project))
	}
	return err
}
