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
	// Write types into the terminal, more cheaply than [Keyboard.Write].
	Write(ctx context.Context, keys string) error
	// Stop ends the copy and takes a snapshot. Read still gives what came before.
	Stop(ctx context.Context, history int) (Snapshot, error)
}

// PreparedTap is a tmux client that was started early, while its pane was being checked.
type PreparedTap struct {
	pane string
	// ready gives the tap once, and is then closed.
	ready chan *tmux.Tap
}

// PrepareTap does nothing to the pane. The caller closes the result.
func (t Terminal) PrepareTap() *PreparedTap {
	prepared := &PreparedTap{pane: t.Target, ready: make(chan *tmux.Tap, 1)}
	go func() {
		defer close(prepared.ready)
		if p, inTmux := t.adapter().(*tmuxProgram); inTmux {
			if tap, err := p.config.Tmux.PrepareTap(t.Target); err == nil {
				prepared.ready <- tap
			}
		}
	}()
	return prepared
}

// Close ends the client unless a [Keyboard.Tap] has used it.
func (p *PreparedTap) Close() {
	if unused := <-p.ready; unused != nil {
		unused.Close()
	}
}

func (p *tmuxProgram) tap(ctx context.Context, t Terminal, keys string, prepared *PreparedTap) (_ Tap, err error) {
	var tap *tmux.Tap
	if prepared != nil && prepared.pane == t.Target {
		tap = <-prepared.ready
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

func (a taskAdapter) tap(ctx context.Context, t Terminal, keys string, _ *PreparedTap) (Tap, error) {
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
	return taskAdapter{}.write(ctx, t.terminal, keys, Typed)
}

func (t taskTap) Stop(ctx context.Context, history int) (Snapshot, error) {
	t.Tap.Stop()
	return t.terminal.Snapshot(ctx, history)
}
