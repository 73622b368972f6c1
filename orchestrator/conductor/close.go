package conductor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"cuemux/orchestrator/internal/clock"
	"cuemux/panes/proc"
)

// Close ends a tab that Spawn made. The message says what became of its worktree.
func (c *Conductor) Close(ctx context.Context, a Address) (message string, err error) {
	known := c.survey()
	p, err := known.find(ctx, a)
	if err != nil {
		return "", err
	}
	var born birth
	if !c.recall(p, &born) {
		return "", fmt.Errorf("refused: tabs_spawn did not make %s, so it is not cuemux's to close; ask its owner", p.target)
	}
	profiles, _ := c.profiles()
	l, err := c.lookAtOne(ctx, profiles, 0, p)
	if err != nil {
		return "", err
	}
	if err := c.refuseSelf(ctx, known, l); err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx)
	if err := p.on.close(ctx, p.target); err != nil && !errors.Is(err, errGone) {
		return "", err
	}
	c.forget(p)
	// Whatever has left the terminal, such as a daemon that agents share, is not the tab's.
	var ours []proc.Identity
	for _, process := range l.tree {
		if process.TTY != 0 {
			ours = append(ours, process.Identity())
		}
	}
	end(ctx, ours)
	message = p.target + " is closed"
	if born.Worktree == nil {
		return message, nil
	}
	unlock, err := c.config.Home.Lock(ctx, "spawn")
	if err != nil {
		return "", fmt.Errorf("%s, but its worktree %s was kept: %w", message, born.Worktree.Path, err)
	}
	defer unlock()
	others, _ := c.survey().all(ctx)
	for _, other := range others {
		if strings.HasPrefix(other.cwd+"/", born.Worktree.Path+"/") {
			return fmt.Sprintf("%s; its worktree %s was kept, since %s is in it", message, born.Worktree.Path, other.target), nil
		}
	}
	return message + "; " + born.Worktree.remove(ctx), nil
}

// end lets processes that were hung up on save their state, and then insists. A
// worktree can be judged only once nothing writes to it.
func end(ctx context.Context, processes []proc.Identity) {
	const grace = 2 * time.Second
	for _, signal := range []syscall.Signal{0, syscall.SIGTERM, syscall.SIGKILL} {
		for _, process := range processes {
			_ = process.Signal(signal)
		}
		for started := time.Now(); time.Since(started) < grace; _ = clock.Sleep(ctx, 10*time.Millisecond) {
			if !slices.ContainsFunc(processes, proc.Identity.Alive) {
				return
			}
		}
	}
}
