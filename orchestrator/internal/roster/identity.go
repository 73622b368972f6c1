package roster

import (
	"fmt"
	"slices"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/proc"
)

// formerLife is how long after a resume a worker's old pane id is refused, rather than taken to
// mean the pane that has it now.
const formerLife = 24 * time.Hour

// IsOpen reports whether the worker has one of these tabs, or still runs in a
// terminal that this process does not see.
func (w Worker) IsOpen(tabs []terminal.Terminal) bool {
	if w.Closed || slices.ContainsFunc(tabs, w.Has) {
		return !w.Closed
	}
	p, err := proc.Get(w.Process.PID)
	return err == nil && p.TTY != 0 && w.Process.Alive() // A process loses its terminal as that closes.
}

// IsLost reports whether the worker's tab has gone without a close.
func (w Worker) IsLost(tabs []terminal.Terminal) bool { return !w.Closed && !w.IsOpen(tabs) }

// Has reports whether t is this tab.
func (tab Tab) Has(t terminal.Terminal) bool { return t.Key() == tab.TabKey }

// had reports whether the tab had this pane id.
func (tab Tab) had(id string) bool { return terminal.KeyOf(id, tab.Process) == tab.TabKey }

// LostError means that an address names a worker whose tab is gone.
type LostError struct {
	Worker Worker
	cause  error
}

func (e *LostError) Error() string { return e.cause.Error() }

// Unwrap makes it a [terminal.ErrNotFound] too.
func (e *LostError) Unwrap() []error { return []error{e.cause, terminal.ErrNotFound} }

// Lost returns the error for a lost worker, with the call that brings it back.
func (r *Roster) Lost(w Worker) error {
	return r.lost(w, "the worker %q is lost, since its tab has gone", w.Label)
}

func (r *Roster) lost(w Worker, format string, args ...any) error {
	cause := advice.Errorf(format, args...)
	if host := r.config.Host; host != "" {
		cause = cause.Next("resume it with %s label=%q resume=true host=%s", advice.SpawnTool, w.Label, host)
	}
	return &LostError{w, cause.Next("resume it with %s label=%q resume=true", advice.SpawnTool, w.Label).
		Next("resume it with `cuemux resume %s`", api.RefTo(w.Label, r.config.Host))}
}

// Labelled implements [terminal.Workers].
func (r *Roster) Labelled(label string, tabs []terminal.Terminal) (t terminal.Terminal, found bool, err error) {
	w, known := r.Load(label)
	if !known {
		return t, false, nil
	} else if at := slices.IndexFunc(tabs, w.Has); at >= 0 {
		return tabs[at], true, nil
	} else if w.IsLost(tabs) {
		return t, false, r.Lost(w)
	}
	return t, false, nil
}

// HasLabel implements [terminal.Workers].
func (r *Roster) HasLabel(label string) bool {
	w, known := r.Load(label)
	return known && !w.Closed
}

// IsForeign implements [terminal.Workers].
func (r *Roster) IsForeign(t terminal.Terminal) bool {
	if w, known := r.OfTab(t.Key()); known {
		return !r.Owns(w)
	}
	return t.IsWorker() && !t.AmongWorkersOf(r.Project())
}

// Claim implements [terminal.Workers].
func (r *Roster) Claim(id string, now *terminal.Terminal) (claim terminal.Claim) {
	for _, w := range r.All() {
		switch {
		case !r.Owns(w) || w.Closed:
		case now != nil && w.Has(*now):
			claim.IsWorker = true
		case w.had(id) && !w.IsOpen(nil) && now == nil:
			claim.Lost = r.Lost(w)
		case w.had(id) && !w.IsOpen(nil):
			claim.Lost = r.lost(w, "%s was the id of the worker %q, which is lost (the pane that has the id now is reached by its window and tab)", id, w.Label)
		case w.Former.had(id) && time.Since(w.Started) < formerLife && r.config.Server:
			claim.Resumed = fmt.Sprintf("the worker %q, which has been resumed", w.Label)
		}
	}
	return claim
}
