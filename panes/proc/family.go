package proc

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Family is all that one command has started.
type Family struct {
	// Root is the ancestor of them all. It is no member, and may have died.
	Root Identity
	// Adopts means that Root adopts orphans, so its descendants are everybody.
	// Otherwise the strays are those on its terminal, TTY, and those whose
	// environment has Variable set to one of Values, unless they belong to a macOS app.
	Adopts   bool
	TTY      uint64
	Variable string
	Values   []string
}

// Members returns the family's live processes.
func (f Family) Members() []Process {
	if f.Adopts {
		return Descendants(f.Root.PID)
	}
	if f.Root.Boot != thisBoot() {
		return nil
	}
	all, _ := List()
	table := NewTable(all)
	var members []Process
	listed := map[int]bool{}
	add := func(processes ...Process) {
		for _, p := range processes {
			if p.State != Zombie && !listed[p.PID] {
				members, listed[p.PID] = append(members, p), true
			}
		}
	}
	for _, p := range all {
		switch {
		case p.Identity() == f.Root:
			add(table.Descendants(p.PID)...)
		case p.Started < f.Root.Started, listed[p.PID]:
		case f.TTY != 0 && p.TTY == f.TTY, f.marks(p):
			add(p)
			add(table.Descendants(p.PID)...)
		}
	}
	return members
}

// marks reports whether a process has inherited the family's variable. An app
// that a command has opened inherits it too, but is the person's from then on.
func (f Family) marks(p Process) bool {
	if value := Getenv(p.PID, f.Variable); value == "" || !slices.Contains(f.Values, value) {
		return false
	}
	for _, ancestor := range append([]Process{p}, Ancestors(p.PID)...) {
		// An older process, such as the terminal's own app, was not opened by the command.
		if args := Args(ancestor.PID); ancestor.Started >= f.Root.Started && len(args) > 0 && isApp(args[0]) {
			return false
		}
	}
	return true
}

// isApp recognises an app's main program. A framework's Python is packed as one too.
func isApp(path string) bool {
	return strings.Contains(path, ".app/Contents/MacOS/") && !strings.HasPrefix(filepath.Base(path), "Python")
}

// End sends the family SIGTERM, and SIGKILL to whoever is left after the grace.
// It returns those that survived even that: other users', or stuck in the kernel.
func (f Family) End(grace time.Duration) (survivors []Process) {
	const killTime = 2 * time.Second
	began := time.Now()
	signalled := map[Identity]bool{}
	for pause := time.Millisecond; ; pause = min(2*pause, 25*time.Millisecond) {
		members := f.Members()
		// A process that moves to its new parent can slip past one walk of the tree.
		if len(members) == 0 {
			members = f.Members()
		}
		members = withSurvivors(members, signalled)
		if len(members) == 0 || time.Since(began) > grace+killTime {
			return members
		}
		for _, p := range members {
			id := p.Identity()
			if time.Since(began) > grace {
				_ = id.Signal(syscall.SIGKILL)
			} else if !signalled[id] {
				_ = id.Signal(syscall.SIGTERM)
				_ = id.Signal(syscall.SIGCONT)
			}
			signalled[id] = true
		}
		time.Sleep(pause)
	}
}

// withSurvivors adds the signalled processes that still run. One that has lost
// its parent may no longer be recognised as a member.
func withSurvivors(members []Process, signalled map[Identity]bool) []Process {
	listed := make(map[int]bool, len(members))
	for _, p := range members {
		listed[p.PID] = true
	}
	for id := range signalled {
		if listed[id.PID] {
			continue
		}
		if p, err := Get(id.PID); err == nil && p.State != Zombie && p.Identity() == id {
			members = append(members, p)
		}
	}
	return members
}
