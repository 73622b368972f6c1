package proc

import (
	"slices"
	"syscall"
	"time"
)

// Family is all that one command has started.
type Family struct {
	// Root is the ancestor of them all. It is no member, and may have died.
	Root Identity
	// Adopts means that Root adopts orphans, so its descendants are everybody.
	// Otherwise the strays are those on its terminal, TTY, and those whose
	// environment has Variable set to Value.
	Adopts          bool
	TTY             uint64
	Variable, Value string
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
	add := func(processes ...Process) {
		for _, p := range processes {
			if p.State != Zombie && !slices.Contains(members, p) {
				members = append(members, p)
			}
		}
	}
	for _, p := range all {
		switch {
		case p.Identity() == f.Root:
			add(table.Descendants(p.PID)...)
		case p.Started < f.Root.Started:
		case f.TTY != 0 && p.TTY == f.TTY, f.Value != "" && Getenv(p.PID, f.Variable) == f.Value:
			add(p)
			add(table.Descendants(p.PID)...)
		}
	}
	return members
}

// End sends the family SIGTERM, and SIGKILL to whoever is left after the grace.
// It returns those that survived even that: other users', or stuck in the kernel.
func (f Family) End(grace time.Duration) (survivors []Process) {
	const killTime = 2 * time.Second
	began := time.Now()
	asked := map[Identity]bool{}
	for pause := time.Millisecond; ; pause = min(2*pause, 25*time.Millisecond) {
		members := f.Members()
		// A process that moves to its new parent can slip past one walk of the tree.
		if len(members) == 0 {
			members = f.Members()
		}
		for id := range asked { // one that has lost its parent may have lost its mark
			if p, err := Get(id.PID); err == nil && id.Alive() && !slices.Contains(members, p) {
				members = append(members, p)
			}
		}
		if len(members) == 0 || time.Since(began) > grace+killTime {
			return members
		}
		for _, p := range members {
			id := p.Identity()
			if time.Since(began) > grace {
				_ = id.Signal(syscall.SIGKILL)
			} else if !asked[id] {
				_ = id.Signal(syscall.SIGTERM)
				_ = id.Signal(syscall.SIGCONT)
			}
			asked[id] = true
		}
		time.Sleep(pause)
	}
}
