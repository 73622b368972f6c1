package conductor

import (
	"cmp"
	"context"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/worktree"
)

// labelOf returns a worker's label, or "" for any other tab.
func (c *Conductor) labelOf(t terminal.Terminal) string {
	if birth, born := c.roster.Birth(t.Key()); born {
		return cmp.Or(birth.Label, t.Label)
	}
	return ""
}

// ChangesIn compares a worktree with its base. It returns nil for a worker without one.
func ChangesIn(ctx context.Context, w *worktree.Worktree) *api.Changes {
	if w == nil {
		return nil
	}
	// An answer must not wait long for git.
	const limit = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return new(w.Changes(ctx))
}
