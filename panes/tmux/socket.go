package tmux

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"cuemux/panes/proc"
)

// ErrSocketDeleted means that a tmux server runs, but that its socket file is
// gone, as after a clean-up of /tmp. Starting a second server there would give out
// the first one's pane ids again, so cuemux does not.
var ErrSocketDeleted = errors.New("tmux's socket file was deleted")

// socketPath returns the socket that tmux would use.
func (s Server) socketPath() string {
	if s.Socket != "" {
		return s.Socket
	}
	folder := cmp.Or(os.Getenv("TMUX_TMPDIR"), "/tmp")
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	return filepath.Join(folder, "tmux-"+strconv.Itoa(os.Getuid()), "default")
}

// explainMissingSocket tells a server that has lost its socket file from one
// that never ran.
func (s Server) explainMissingSocket() error {
	socket := s.socketPath()
	pid := serverOf(socket)
	if pid == 0 {
		return errNoServer
	}
	remedy := fmt.Sprintf("`kill -USR1 %d` makes tmux create it again", pid)
	if _, err := os.Stat(filepath.Dir(socket)); err != nil {
		remedy = fmt.Sprintf("create the folder %s with mode 700, and then %s", filepath.Dir(socket), remedy)
	}
	return fmt.Errorf("%w (%s) while its server runs; %s", ErrSocketDeleted, socket, remedy)
}

// serverOf returns the pid of a running server whose panes name this socket in
// their TMUX variable, or 0. It reads all of a server's descendants, since macOS
// hides the environment of Apple's own shells.
func serverOf(socket string) int {
	processes, _ := proc.List()
	table := proc.NewTable(processes)
	for _, server := range processes {
		if !isTmux(server) {
			continue
		}
		for _, inside := range table.Descendants(server.PID) {
			named, pid := parseTMUX(proc.Getenv(inside.PID, "TMUX"))
			if pid != server.PID {
				continue
			}
			if filepath.Clean(named) == filepath.Clean(socket) {
				return pid
			}
			break
		}
	}
	return 0
}

func isTmux(p proc.Process) bool { return strings.HasPrefix(p.Name, "tmux") && p.State != proc.Zombie }
