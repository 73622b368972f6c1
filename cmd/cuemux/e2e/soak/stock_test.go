package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
	"cuemux/panes/tmux"
	"cuemux/store"
)

// restingDescriptors is what a server needs with no task: standard files, Go's
// poller and, on Linux, its CPU quota, the socket and the spare's line.
const restingDescriptors = 12

// stock is what is there before the load, when each server has run one command.
type stock struct {
	box     *rig.Box
	servers []*rig.Client
	tmuxPID string
}

func takeStock(box *rig.Box, servers ...*rig.Client) stock {
	for _, c := range servers {
		c.Zsh("true")
	}
	return stock{box: box, servers: servers, tmuxPID: box.Tmux("display-message", "-p", "#{pid}")}
}

// nothingIsLeft waits until the servers are as they were, and then ends them.
func (s stock) nothingIsLeft(t *testing.T) {
	t.Helper()
	rig.Eventually(t, s.atRest)
	for _, c := range s.servers {
		pid := c.Cmd.Process.Pid
		rig.Eventually(t, func() error {
			if now := rig.Descriptors(t, pid); now > restingDescriptors {
				return fmt.Errorf("a server has %d descriptors", now)
			}
			return nil
		})
		t.Logf("a server: %d descriptors, at most %d MB", rig.Descriptors(t, pid), rig.PeakMemory(t, pid))
		c.Text("zsh_alan_stats", nil)             // waits for the history to be written
		_ = c.Cmd.Process.Signal(syscall.SIGQUIT) // Go then prints its goroutines
		<-c.Exited
	}
	s.checkGoroutines(t)
	rig.Eventually(t, func() error {
		for _, p := range s.box.Processes() {
			if args := strings.Join(proc.Args(p.PID), " "); fmt.Sprint(p.PID) != s.tmuxPID && !strings.Contains(args, "__first-window") {
				return fmt.Errorf("%s is left", args)
			}
		}
		return nil
	})
}

func (s stock) atRest() error {
	windows, err := s.box.TryTmux("list-windows", "-a", "-F", "#{pid} #{pane_dead} #{window_name}")
	buffers, _ := s.box.TryTmux("list-buffers")
	runDirs, _ := os.ReadDir(s.box.State + "/run")
	home, spares := store.Home(s.box.State), len(s.servers)
	switch {
	case err != nil || !strings.HasPrefix(windows, s.tmuxPID+" "):
		return fmt.Errorf("tmux is not the one that it was: %s", windows)
	case strings.Count(windows, "\n") > spares+tmux.KeptWindows || buffers != "":
		return fmt.Errorf("the buffers are %q, and the windows:\n%s", buffers, windows)
	case len(s.box.Runners()) > spares || len(runDirs) > 2*spares:
		return fmt.Errorf("%d runners and %d run folders are left", len(s.box.Runners()), len(runDirs))
	case len(home.AllLive())+len(home.Tasks(store.Unrecorded)) > 0:
		return fmt.Errorf("still live: %v; not recorded: %v", home.AllLive(), home.Tasks(store.Unrecorded))
	}
	return nil
}

func (s stock) checkGoroutines(t *testing.T) {
	// At rest: the main one, the input's reader, the socket's listener and the
	// spare's line. A last look at tmux or the history may still be under way.
	const most = 8
	logs, _ := filepath.Glob(s.box.Root + "/stderr*")
	for _, path := range logs {
		dump, _ := os.ReadFile(path)
		ours := 0
		for stack := range strings.SplitSeq(string(dump), "\n\ngoroutine ") {
			if regexp.MustCompile(`(?m)^(created by )?cuemux/`).MatchString(stack) {
				ours++
			}
		}
		if t.Logf("a server: %d goroutines", ours); ours == 0 || ours > most {
			t.Errorf("want 1 to %d", most)
		} else {
			_ = os.Remove(path) // or any other failure would print it
		}
	}
}
