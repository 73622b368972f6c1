package tmux

import (
	"context"
	"slices"
	"time"
)

// RemoveSessionWhenIdle ends the session of the given pane once no server, live
// task or attached person has used it for so long.
func (s Server) RemoveSessionWhenIdle(ctx context.Context, pane string, idle time.Duration) error {
	const polls = 20
	for used := time.Now(); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(idle / polls):
		}
		panes, err := s.listPanes(ctx, "-s", "-t", pane)
		isOurs := err == nil && len(panes) > 0 && panes[0].Project != ""
		if !isOurs || inUse(panes, used) {
			used = time.Now()
		} else if time.Since(used) >= idle {
			return Session{s, panes[0].SessionName}.remove(ctx)
		}
	}
}

// inUse recognises a running server by its spare's live pane, and a task that came
// and went between two polls by its window's activity.
func inUse(panes []Pane, since time.Time) bool {
	return slices.ContainsFunc(panes, func(p Pane) bool {
		isActive := !p.Dead || int64(p.activity) > since.Unix()
		return p.Attached > 0 || p.Role != Dashboard && isActive
	})
}
