package workers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/worktree"
)

// lockLimit bounds the wait for another call, whose checkout may be slow, or whose
// process may be stopped.
const lockLimit = 2 * time.Minute

var errHeld = errors.New("busy with another call")

// lock takes a named lock. Every lock is a project's or a repository's, so that none holds up
// another project. They are taken in this order: a label, the repository, the session.
func (ws *Workers) lock(ctx context.Context, name, what string, patience time.Duration) (unlock func(), err error) {
	limited, cancel := context.WithTimeout(ctx, ws.config.LimitWait(patience))
	defer cancel()
	if unlock, err = ws.config.Home.Lock(limited, name); err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("%s is %w; try again", what, errHeld)
	}
	return unlock, err
}

func (ws *Workers) lockLabel(ctx context.Context, project, label string, patience time.Duration) (unlock func(), err error) {
	return ws.lock(ctx, "worker "+project+"\x00"+label, fmt.Sprintf("the worker %q", label), patience)
}

// inRepository takes one step at a time in the repository that holds dir, since git locks its files.
func (ws *Workers) inRepository(ctx context.Context, dir string, step func() error) error {
	unlock, err := ws.lock(ctx, worktree.Git{}.LockName(ctx, dir), "the repository", lockLimit)
	if err != nil {
		return err
	}
	defer unlock()
	return step()
}

func (ws *Workers) tabs(ctx context.Context) []terminal.Terminal {
	tabs, _ := ws.terminals.Listing().All(ctx)
	return tabs
}
