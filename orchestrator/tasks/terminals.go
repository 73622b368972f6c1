package tasks

import (
	"context"
	"errors"

	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/proc"
)

// Terminals returns the terminals that this process can reach, its tasks among them.
func (ts *Tasks) Terminals() *terminal.Set { return ts.terminals }

func (ts *Tasks) newTerminals() *terminal.Set {
	c := ts.config
	return terminal.New(terminal.Config{
		Home: c.Home, Tmux: c.Tmux, Project: c.Project, Session: c.Session, NoITerm: c.NoITerm,
		FindTask: func(id string) (terminal.Task, error) {
			t, err := ts.Find(id)
			if errors.Is(err, ErrNoTask) {
				return nil, nil
			} else if err != nil {
				return nil, err
			}
			return t, nil
		},
	})
}

// FindShown is [Tasks.Find] that also takes any address of the pane that shows a task.
func (ts *Tasks) FindShown(ctx context.Context, address string) (*Task, error) {
	t, err := ts.Find(address)
	if !errors.Is(err, ErrNoTask) || address == "" {
		return t, err
	}
	shown, unknown := ts.Terminals().Listing().Find(ctx, terminal.Address{Target: address, Backend: terminal.Tmux})
	if unknown != nil {
		return nil, err
	}
	if t, isTask := shown.Task().(*Task); isTask {
		return t, nil
	}
	return nil, advice.Errorf("%w: %s is a tab, not a task", ErrNoTask, shown.Target).
		Next("read it with %s, and type with %s or %s", advice.Peek, advice.Execute, advice.Dispatch)
}

// WithOrigin names the process that a call from another machine's server comes
// from. If it runs on this machine after all, its terminal counts as the caller's own.
func WithOrigin(ctx context.Context, origin proc.Identity) context.Context {
	return terminal.WithOrigin(ctx, origin)
}
