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
	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/proc"
)

// Close ends a tab that Spawn made. The message says what became of its worktree.
func (c *Conductor) Close(ctx context.Context, a Address) (message string, err error) {
	listing := c.terminals.Listing()
	t, err := listing.Find(ctx, a)
	if err != nil {
		return "", err
	}
	var born spawnRecord
	if !c.load(t, &born) {
		return "", fmt.Errorf("refused: tabs_spawn did not make %s, so it is not cuemux's to close; ask its owner", t.Target)
	}
	profiles, _ := c.profiles()
	o, err := c.observe(ctx, profiles, 0, t)
	if err != nil {
		return "", err
	}
	if err := c.refuseSelf(ctx, listing, o); err != nil {
		return "", err
	}
	ctx, tree := context.WithoutCancel(ctx), o.snapshot.Processes()
	if err := t.Close(ctx); err != nil && !errors.Is(err, terminal.ErrClosed) {
		return "", err
	}
	c.forget(t)
	// Whatever has left the terminal, such as a daemon that agents share, is not the tab's.
	var ours []proc.Identity
	for _, process := range tree {
		if process.TTY != 0 {
			ours = append(ours, process.Identity())
		}
	}
	end(ctx, ours)
	message = t.Target + " is closed"
	if born.Worktree == nil {
		return message, nil
	}
	unlock, err := c.config.Home.Lock(ctx, "spawn")
	if err != nil {
		return "", fmt.Errorf("%s, but its worktree %s was kept: %w", message, born.Worktree.Path, err)
	}
	defer unlock()
	others, _ := c.terminals.Listing().All(ctx)
	for _, other := range others {
		if strings.HasPrefix(other.Cwd+"/", born.Worktree.Path+"/") {
			return fmt.Sprintf("%s; its worktree %s was kept, since %s is in it", message, born.Worktree.Path, other.Target), nil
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
