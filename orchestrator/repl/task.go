package repl

import (
	"context"
	"errors"
	"io"
	"strings"

	"cuemux/orchestrator"
	"cuemux/panes/probe"
	"cuemux/panes/runner"
)

// task is the terminal of a command that cuemux runs, on either backend.
type task struct {
	*orchestrator.Task
	tapped *runner.Tap
}

func (t *task) name() string { return "task " + t.Record().ID }

func (t *task) byHand() string { return "zsh_send" }

func (t *task) look(ctx context.Context, history int) (view, error) {
	job, status, err := t.Runner().Job(ctx)
	if errors.Is(err, runner.ErrGone) || err == nil && status.Result != nil {
		return view{ended: true}, nil
	} else if err != nil {
		return view{}, err
	}
	reach := int64(32 << 10)
	if history == everything {
		reach = 16 << 20
	}
	// Only the text after the log's last gap is of use.
	var text strings.Builder
	log := t.Log(status)
	for chunk := range log.Chunks(max(0, log.Size()-reach), log.Size()) {
		if chunk.Lost > 0 {
			text.Reset()
		}
		text.Write(chunk.Text)
	}
	v := view{
		Screen: screenOf(text.String(), *status.Display, history), width: job.Columns, height: 24,
		job: probe.Target{Root: job.Root, TTY: job.TTY, Pipe: job.Pipe}, fullscreen: status.Display.AltScreen,
	}
	if job.Draft { // It may be a password.
		v.Rest = "…"
	}
	return v, nil
}

func (t *task) write(ctx context.Context, keys string) error {
	_, err := t.Runner().Send(ctx, runner.Input{Text: []byte(keys)})
	return err
}

func (t *task) tap(ctx context.Context, keys string) (_ io.ReadCloser, err error) {
	if t.tapped, err = t.Runner().Tap(ctx); err != nil {
		return nil, err
	}
	if err := t.write(ctx, keys); err != nil {
		t.tapped.Close()
		return nil, err
	}
	return t.tapped, nil
}

func (t *task) untap(ctx context.Context) (view, error) {
	t.tapped.Stop()
	return t.look(ctx, recent)
}
