package pool

import (
	"context"

	"cuemux/panes/tmux"
)

// Session returns the session in which the next command would run, starting it
// and tmux if needed. The error says why that would be the direct pty instead;
// with that backend chosen, the session's name is empty.
func (p *Pool) Session(ctx context.Context) (tmux.Session, error) {
	l := p.launcher
	if !l.UseTmux {
		return tmux.Session{}, nil
	}
	return l.ensureSession(ctx, l.knownSession())
}

// Fault returns why the last runner could not be started in tmux, or nil.
func (p *Pool) Fault() error {
	p.launcher.mu.Lock()
	defer p.launcher.mu.Unlock()
	return p.launcher.fault
}
