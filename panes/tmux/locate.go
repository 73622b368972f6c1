package tmux

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"cuemux/panes/proc"
)

// Locate returns the server that this process runs in, else the default one.
//
// Some MCP clients strip TMUX from the environment, so it is also looked for in
// the ancestors' environments. A set TMUX_TMPDIR shows that nothing was
// stripped, and is then the caller's choice of server.
func Locate() Server {
	if socket, pid := parseTMUX(os.Getenv("TMUX")); socket != "" && !isStale(socket, pid) {
		return Server{Socket: socket}
	}
	if os.Getenv("TMUX_TMPDIR") != "" {
		return Server{}
	}
	ancestors := proc.Ancestors(os.Getpid())
	for _, ancestor := range ancestors {
		socket, pid := parseTMUX(proc.Getenv(ancestor.PID, "TMUX"))
		if slices.ContainsFunc(ancestors, func(p proc.Process) bool { return p.PID == pid }) {
			return Server{Socket: socket}
		}
	}
	return Server{}
}

// isStale recognises a TMUX variable that has outlived its server and its socket,
// as in an editor that was started before a clean-up, or in a container.
func isStale(socket string, pid int) bool {
	if _, err := os.Stat(socket); err == nil {
		return false
	}
	server, err := proc.Get(pid)
	return err != nil || !isTmux(server)
}

// parseTMUX splits "socket,server pid,session"; the socket may hold commas.
func parseTMUX(value string) (socket string, pid int) {
	parts := strings.Split(value, ",")
	if len(parts) < 3 {
		return "", 0
	}
	pid, _ = strconv.Atoi(parts[len(parts)-2])
	return strings.Join(parts[:len(parts)-2], ","), pid
}

// OwnPane returns the pane that this process runs in. It goes by ancestry:
// TMUX_PANE may be missing, or another pane's.
func OwnPane(panes []Pane) (Pane, bool) {
	for _, process := range proc.Lineage() {
		if at := slices.IndexFunc(panes, func(p Pane) bool { return p.PID == process.PID && !p.Dead }); at >= 0 {
			return panes[at], true
		}
	}
	return Pane{}, false
}

func isDefaultSocket(socket string) bool {
	path := "/tmp/tmux-" + strconv.Itoa(os.Getuid()) + "/default"
	return socket == path || socket == "/private"+path // as macOS resolves it
}
