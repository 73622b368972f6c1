package terminal

import (
	"context"
	"io"

	"cuemux/panes/runner"
	"cuemux/panes/tmux"
)

// Tap is a copy of a terminal's output, escape codes included.
type Tap interface {
	io.ReadCloser
	// Write types into the terminal, more cheaply than [Terminal.Write].
	Write(ctx context.Context, keys string) error
	// Stop ends the copy and takes a snapshot. Read still gives what came before.
	Stop(ctx context.Context, history int) (Snapshot, error)
}

// preparedTap is the context's key for a channel that gives a pane's prepared tap, once.
type preparedTap struct{ pane string }

// PrepareTap makes a [Terminal.Tap] with the returned context quicker, by starting
// tmux's client while the caller checks the pane. It does nothing to the pane.
func (t Terminal) PrepareTap(ctx context.Context) (_ context.Context, done func()) {
	p, inTmux := t.adapter().(*tmuxProgram)
	if !inTmux {
		return ctx, func() {}
	}
	prepared := make(chan *tmux.Tap, 1)
	go func() {
		defer close(prepared)
		if tap, err := p.config.Tmux.PrepareTap(t.Target); err == nil {
			prepared <- tap
		}
	}()
	return context.WithValue(ctx, preparedTap{t.Target}, prepared), func() {
		if unused := <-prepared; unused != nil {
			unused.Close()
		}
	}
}

func (p *tmuxProgram) tap(ctx context.Context, t Terminal, keys string) (_ Tap, err error) {
	var tap *tmux.Tap
	if prepared, found := ctx.Value(preparedTap{t.Target}).(chan *tmux.Tap); found {
		tap = <-prepared
	}
	if tap != nil {
		err = tap.Start(ctx, keys)
	} else {
		tap, err = p.config.Tmux.Tap(ctx, t.Target, keys)
	}
	if err != nil {
		return nil, closedIfGone(t.Target, err)
	}
	return paneTap{tap, t}, nil
}

type paneTap struct {
	*tmux.Tap
	terminal Terminal
}

func (t paneTap) Write(ctx context.Context, keys string) error {
	return closedIfGone(t.terminal.Target, t.Tap.Write(ctx, keys))
}

// Stop returns a snapshot without Rows and Text, which would cost another call.
func (t paneTap) Stop(ctx context.Context, history int) (Snapshot, error) {
	view, err := t.Tap.Stop(ctx, history)
	if tmux.IsGone(err) {
		return Snapshot{Ended: true, Closed: true}, nil
	}
	return snapshotOfView(view).of(t.terminal, newProcessTable(1)), err
}

func (a taskAdapter) tap(ctx context.Context, t Terminal, keys string) (Tap, error) {
	tap, err := t.task.Runner().Tap(ctx)
	if err != nil {
		return nil, err
	}
	if err := a.write(ctx, t, keys, Typed); err != nil {
		tap.Close()
		return nil, err
	}
	return taskTap{tap, t}, nil
}

type taskTap struct {
	*runner.Tap
	terminal Terminal
}

func (t taskTap) Write(ctx context.Context, keys string) error {
	return t.terminal.Write(ctx, keys, Typed)
}

func (t taskTap) Stop(ctx context.Context, history int) (Snapshot, error) {
	t.Tap.Stop()
	return t.terminal.Snapshot(ctx, history)
}
