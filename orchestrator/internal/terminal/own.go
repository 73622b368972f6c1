package terminal

import (
	"context"
	"slices"
	"strings"
	"sync"

	"cuemux/orchestrator/api"
	"cuemux/panes/proc"
	"cuemux/panes/tmux"
)

// Self tells the caller's own terminal from the others, for one call. It goes by
// ancestry, since the environment may be stripped or be another pane's.
type Self struct {
	lineage []proc.Process
	// viewers returns the terminals that show the caller's tmux session, and
	// whether the caller is in one.
	viewers func() ([]uint64, bool)
}

// Self reads the caller's ancestry.
func (s *Set) Self(ctx context.Context, caller api.Caller) Self {
	me := Self{lineage: proc.Lineage()}
	if origin := caller.Origin; origin.PID != 0 && origin.Alive() {
		if process, err := proc.Get(origin.PID); err == nil {
			me.lineage = slices.Concat(me.lineage, []proc.Process{process}, proc.Ancestors(origin.PID))
		}
	}
	me.viewers = sync.OnceValues(func() ([]uint64, bool) {
		viewers, inside := me.viewersIn(ctx, s.config.Tmux)
		if around := tmux.Locate(); !inside && around.Socket != "" && around != s.config.Tmux {
			return me.viewersIn(ctx, around)
		}
		return viewers, inside
	})
	return me
}

// RunsIn reports whether the caller or one of its ancestors has this terminal device.
func (me Self) RunsIn(tty string) bool {
	device := deviceOf(tty)
	return device != 0 && slices.ContainsFunc(me.lineage, func(p proc.Process) bool { return p.TTY == device })
}

// InPane reports whether the caller runs in a pane of our tmux, or of the one around it.
func (me Self) InPane() bool {
	_, inside := me.viewers()
	return inside
}

func (me Self) isViewedOn(tty string) bool {
	viewers, _ := me.viewers()
	return slices.Contains(viewers, deviceOf(tty))
}

// Owns says why the terminal of a snapshot is the caller's own, or returns "".
func (me Self) Owns(s Snapshot) (why string) {
	isTmuxClient := func(p proc.Process) bool { return strings.HasPrefix(p.Name, "tmux") }
	switch {
	case s.Ended: // its device may be another terminal's by now
	case me.RunsIn(s.job.TTY):
		return "this server runs in it"
	case slices.ContainsFunc(s.Processes(), isTmuxClient) && me.isViewedOn(s.job.TTY):
		return "it shows the tmux session that this server runs in"
	}
	return ""
}

// viewersIn returns the terminals of the server's clients that show the caller's
// pane, and whether that server has such a pane.
func (me Self) viewersIn(ctx context.Context, server tmux.Server) (viewers []uint64, inside bool) {
	if !slices.ContainsFunc(me.lineage, func(p proc.Process) bool { return p.TTY != 0 }) {
		return nil, false
	}
	// A window may be linked into several sessions, and is then listed for each.
	own, _ := server.Panes(ctx)
	own = slices.DeleteFunc(own, func(pane tmux.Pane) bool {
		return pane.Dead || !slices.ContainsFunc(me.lineage, func(p proc.Process) bool { return p.PID == pane.PID })
	})
	if len(own) == 0 {
		return nil, false
	}
	clients, _ := server.Clients(ctx)
	for _, client := range clients {
		if slices.ContainsFunc(own, func(pane tmux.Pane) bool { return pane.SessionID == client.SessionID }) {
			viewers = append(viewers, deviceOf(client.TTY))
		}
	}
	return viewers, true
}

// HasOwnWindow reports whether this process runs in a window of the set's tmux
// server, which is the window that a bare pane index means.
func (s *Set) HasOwnWindow(ctx context.Context) bool {
	panes, _ := s.config.Tmux.Panes(ctx)
	_, found := tmux.OwnPane(panes)
	return found
}
