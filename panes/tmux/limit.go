package tmux

import (
	"context"
	"fmt"
	"time"

	"cuemux/panes/proc"
)

const (
	// callLimit bounds a call, so that a stopped tmux hangs nobody.
	callLimit = 5 * time.Second
	// busyCallLimit bounds a call that is only waiting for the processor or the disk.
	busyCallLimit = 30 * time.Second
)

// limitCall gives up on a client that has had no answer in time. It returns when ctx ends.
func (s Server) limitCall(ctx context.Context, client int, giveUp context.CancelCauseFunc) {
	for waited := callLimit; ; waited += callLimit {
		select {
		case <-ctx.Done():
			return
		case <-time.After(callLimit):
		}
		if waited >= busyCallLimit || !s.isWorkingFor(client) {
			giveUp(fmt.Errorf("%w within %s", ErrNoAnswer, waited))
			return
		}
	}
}

// isWorkingFor reports whether tmux is merely slow, as on an overloaded machine, and not stuck. It
// is if the server or the client is ready to run, or the client has finished.
func (s Server) isWorkingFor(client int) bool {
	if pid := serverOf(s.socketPath()); pid != 0 {
		if server, err := proc.Get(pid); err == nil && server.State != proc.Sleeping {
			return server.State == proc.Running
		}
	}
	p, err := proc.Get(client)
	return err != nil || p.State == proc.Running || p.State == proc.Zombie
}
