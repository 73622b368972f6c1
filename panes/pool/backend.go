package pool

import (
	"context"
	"errors"

	"cuemux/panes/tmux"
)

// Session returns the session in which the next command would run, and whether it
// exists yet. It starts nothing. The error says why that would be the direct pty
// instead; with that backend chosen, the session's name is empty.
func (p *Pool) Session(ctx context.Context) (session tmux.Session, exists bool, err error) {
	l := p.launcher
	if !l.UseTmux {
		return session, false, nil
	} else if err := l.recentLastingFault(); err != nil {
		return session, false, err
	}
	session, exists, err = l.Tmux.FindSession(ctx, l.Session)
	if err == nil && isFixedOnceTmuxAnswers(p.Fault()) {
		l.setFault(nil)
	}
	return session, exists, err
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
