package pool

import (
	"context"
	"errors"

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
	// The remembered session may be gone or out of reach, so tmux is asked again.
	session, err := l.ensureSession(ctx, l.knownSession())
	if err == nil && isFixedOnceTmuxAnswers(p.Fault()) {
		l.setFault(nil)
	}
	return session, err
}

func isFixedOnceTmuxAnswers(fault error) bool {
	return errors.Is(fault, tmux.ErrSocketDeleted) || errors.Is(fault, tmux.ErrNotInstalled)
}

// Fault returns why the last runner could not be started in tmux, or nil.
func (p *Pool) Fault() error {
	p.launcher.mu.Lock()
	defer p.launcher.mu.Unlock()
	return p.launcher.fault
}
