package conductor

import "cuemux/orchestrator/internal/terminal"

// Address names a tab, by its Target or else by its Window and Tab numbers.
type Address struct {
	// Target is a pane's or a session's id, a task's id, an exact label or a tmux target.
	Target      string
	Window, Tab int
	// Backend limits the search. Without it, numbers mean iTerm2's where it runs.
	Backend Backend
}

// Backend names a terminal program that has tabs.
type Backend string

// The backends.
const (
	Tmux  = Backend(terminal.Tmux)
	ITerm = Backend(terminal.ITerm)
)

func (a Address) ofTerminal() terminal.Address {
	return terminal.Address{Target: a.Target, Window: a.Window, Tab: a.Tab, Backend: terminal.Backend(a.Backend)}
}
