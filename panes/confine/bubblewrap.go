package confine

import (
	"os"
	"path/filepath"
)

// terminalInside is where ttyname(3) finds the task's terminal. /dev/pts is a
// new one, so that no other terminal can be reached.
const terminalInside = "/dev/console"

// bubblewrapArguments leaves out --new-session, since prompts need /dev/tty.
// TIOCSTI is harmless there: nothing outside reads the runner's inner terminal,
// whose input is discarded between tasks. It also leaves out --die-with-parent,
// which would end what a command leaves running in the background.
func bubblewrapArguments(plan Plan, terminal string) []string {
	args := []string{"--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL", "--ro-bind", "/", "/"}
	if !plan.Network {
		args = append(args, "--unshare-net")
	}
	args = append(args, "--dev", "/dev", "--proc", "/proc")
	if terminal != "" {
		args = append(args, "--dev-bind", terminal, terminalInside)
	}
	var last []string
	for _, m := range mountsOf(plan, existing) {
		switch {
		case m.access == writable && Within(m.path, "/dev"):
			args = append(args, "--dev-bind", m.path, m.path)
		case m.access == writable:
			args = append(args, "--bind", m.path, m.path)
		case m.access == readOnly:
			args = append(args, "--ro-bind", m.path, m.path)
		case isFolder(m.path):
			// A write to a hidden folder must fail, and not vanish with the command.
			args, last = append(args, "--tmpfs", m.path), append(last, "--remount-ro", m.path)
		default:
			args = append(args, "--ro-bind", os.DevNull, m.path)
		}
	}
	return append(args, last...)
}

// existing returns a path's real name, or "" if there is nothing to mount on.
func existing(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
