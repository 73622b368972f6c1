package proc

import (
	"os"
	"sync"
	"syscall"
)

// Identity names one process, even after its pid is reused or the machine restarts.
type Identity struct {
	PID     int    `json:"pid"`
	Started uint64 `json:"started"`
	Boot    string `json:"boot"`
}

var thisBoot = sync.OnceValue(bootID)

// Identity returns the lasting name of p.
func (p Process) Identity() Identity {
	return Identity{PID: p.PID, Started: p.Started, Boot: thisBoot()}
}

// Self returns the identity of the calling process.
func Self() (Identity, error) {
	p, err := Get(os.Getpid())
	return p.Identity(), err
}

// Alive reports whether this very process still runs.
func (id Identity) Alive() bool {
	if id.PID <= 1 {
		return false
	}
	p, err := Get(id.PID)
	return err == nil && p.State != Zombie && p.Identity() == id
}

// Signal sends sig to the process, unless its pid now belongs to another.
func (id Identity) Signal(sig syscall.Signal) error {
	if !id.Alive() {
		return os.ErrProcessDone
	}
	return syscall.Kill(id.PID, sig)
}
