package platform

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
)

// asFromTheDock leaves only zsh on the sandbox's PATH.
func asFromTheDock(t *testing.T, box *rig.Box) {
	must(t, os.Symlink(rig.Need(t, "zsh"), box.Bin+"/zsh"))
	box.Setenv("PATH", box.Bin)
}

func TestTmuxIsFoundOffThePath(t *testing.T) {
	for name, place := range map[string]struct{ folder, variable string }{
		"in a usual folder": {folder: "/.local/bin"},
		"by CUEMUX_TMUX":    {folder: "/my tools", variable: "~/my tools/tmux"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			must(t, os.MkdirAll(box.Home+place.folder, 0o755))
			must(t, os.Symlink(rig.Need(t, "tmux"), box.Home+place.folder+"/tmux"))
			box.Write(box.Home+"/.tmux.conf", "run-shell 'tmux set -g @plugin loaded'\n")
			asFromTheDock(t, box)
			box.Setenv("CUEMUX_TMUX", place.variable)
			box.Setenv("CUEMUX_IDLE_SESSION", "1")
			c := box.Serve()
			r := c.Zsh("echo up; read x")
			box.WaitForScreen(r.Fields["pane"], "\nup")
			waitForTmux(t, box, "loaded", "show-options", "-gv", "@plugin")

			box.Tmux("new-session", "-d", "-s", "mine", "/bin/cat")
			c.Text("zsh_kill", rig.Args{"task_id": r.ID})
			c.Close()
			waitForTmux(t, box, "mine", "list-sessions", "-F", "#{session_name}")
		})
	}
}

func TestAWrongCuemuxTmuxIsNamed(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_TMUX", box.Root+"/nowhere")
	contains(t, box.Serve().Text("zsh_health", nil), `"backend":"pty"`, "CUEMUX_TMUX", box.Root+"/nowhere")
}

func TestATaskHasTheServersFileLimitWhereTmuxsIsLower(t *testing.T) {
	for name, limits := range map[string]struct{ tmux, server string }{"lower": {"256", "900"}, "higher": {"900", "256"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			const limited = `ulimit -Sn "$0"; exec "$@"`
			must(t, box.Command("sh", "-c", limited, limits.tmux, "tmux", "-S", box.Socket, "new-session", "-d", "/bin/cat", "-").Run())
			c := box.Connect(box.Command("sh", "-c", limited, limits.server, box.Cuemux, "serve", "--backend", "tmux"))
			if got := c.Zsh("ulimit -Sn").Output; got != "900\n" {
				t.Errorf("the limit is %q", got)
			}
		})
	}
}

func TestADeletedSocketStartsNoSecondTmux(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	first := c.Zsh("read x; echo got $x")
	pid, err := strconv.Atoi(box.Tmux("display-message", "-p", "#{pid}"))
	must(t, err)
	server, err := proc.Get(pid)
	must(t, err)
	must(t, os.Remove(box.Socket))

	remedy := "kill -USR1 " + strconv.Itoa(pid)
	contains(t, c.Text("zsh_health", nil), `"status":"degraded"`, remedy)
	later := box.Serve()
	if r := later.Zsh("echo hi; read x"); r.Output != "hi\n" || r.Fields["pane"] != "" {
		t.Errorf("without a socket: %+v", r)
	}
	contains(t, later.Text("zsh_health", nil), `"status":"degraded"`, remedy)
	if _, err := os.Stat(box.Socket); err == nil {
		t.Fatal("a second tmux was started")
	}

	must(t, server.Identity().Signal(syscall.SIGUSR1))
	box.WaitForScreen(first.Fields["pane"], "read x")
	c.Text("zsh_send", rig.Args{"task_id": first.ID, "input": "it"})
	box.WaitForScreen(first.Fields["pane"], "got it")
	if health := later.Text("zsh_health", nil); !strings.Contains(health, `"status":"healthy"`) {
		t.Errorf("after the remedy: %s", health)
	}
}
