package userenv

import (
	"context"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"cuemux/panes/tmux"
)

const sshAgentVariable = "SSH_AUTH_SOCK"

// sshAgent finds an ssh agent through tmux, which learns of a new one whenever the person attaches.
type sshAgent struct {
	mu      sync.Mutex // guards all below
	sockets []string
	asked   time.Time
}

// variable returns an SSH_AUTH_SOCK entry if the inherited one is missing or
// stale, and tmux knows a better one. It never waits for tmux.
func (a *sshAgent) variable(life context.Context, server tmux.Server, inherited string) []string {
	const askEvery = 30 * time.Second
	if isSocket(inherited) {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, socket := range a.sockets {
		if isSocket(socket) {
			return []string{sshAgentVariable + "=" + socket}
		}
	}
	if time.Since(a.asked) > askEvery {
		a.asked = time.Now()
		go a.refresh(life, server)
	}
	return nil
}

func (a *sshAgent) refresh(ctx context.Context, server tmux.Server) {
	var out string
	if !isSocket(os.Getenv(sshAgentVariable)) {
		// A format takes a variable from the session, else from the server.
		out, _ = server.Run(ctx, tmux.Command{"list-sessions", "-F", "#{" + sshAgentVariable + "}"})
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sockets, a.asked = strings.Split(out, "\n"), time.Now()
}

func isSocket(path string) bool {
	if path == "" {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeSocket != 0
}
