package tmux

import (
	"context"
	"slices"
	"time"
)

// RemoveSessionWhenIdle ends the session of the given pane once no server, live
// task or attached person has used it for so long.
func (s Server) RemoveSessionWhenIdle(ctx context.Context, pane string, idle time.Duration) error {
	const looks = 20
	for used := time.Now(); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(idle / looks):
		}
		panes, err := s.listPanes(ctx, "-s", "-t", pane)
		if err != nil || len(panes) == 0 || panes[0].Project == "" || inUse(panes, used) {
			used = time.Now()
		} else if time.Since(used) >= idle {
			return Session{s, panes[0].SessionName}.remove(ctx)
		}
	}
}

// inUse sees a server by its spare, and a task that came and went between two
// looks by its window's activity.
func inUse(panes []Pane, since time.Time) bool {
	return slices.ContainsFunc(panes, func(p Pane) bool {
		return p.Attached > 0 || p.Role != Dashboard && (!p.Dead || int64(p.activity) > since.Unix())
	})
}
