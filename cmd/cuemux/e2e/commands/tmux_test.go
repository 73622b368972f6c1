package commands

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func waitForWindows(t *testing.T, box *rig.Box, format string, ok func(list string) bool) {
	t.Helper()
	rig.Eventually(t, func() error {
		if list, _ := box.TryTmux("list-windows", "-a", "-F", format); !ok(list) {
			return fmt.Errorf("the windows are:\n%s", list)
		}
		return nil
	})
}

func TestAPersonWatchesAndTypesInThePane(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	for _, pty := range []bool{false, true} {
		r := c.Zsh(`echo "#{pid} name?"; read -r name; echo "hi $name"; exit 3`, rig.Args{"pty": pty, "description": "Greet"})
		pane := r.Fields["pane"]
		contains(t, box.WaitForScreen(pane, "\n#{pid} name?"), `$ echo "#{pid} name?"`, "Greet · "+box.Work)
		box.Tmux("send-keys", "-t", pane, "Adx", "BSpace", "a", "Enter")
		contains(t, c.Poll(r.ID).Output, "hi Ada\n")
		box.WaitForScreen(pane, "✗ exit 3")
		waitForWindows(t, box, "#{pane_id} #{session_name} #{window_name}", func(list string) bool {
			return strings.Contains(list, pane+` cuemux-work ✗ echo "`)
		})
	}
}

func TestASmallViewerShrinksOnlyAFullScreenProgram(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	untilSize := func(size string) string { return `until [ "$(stty size)" = "` + size + `" ]; do sleep 0.02; done` }
	start := func(command string) rig.Reply { return c.Zsh(command, rig.Args{"pty": true, "wait_for": "ready"}) }

	// The new height shows that the resize has arrived. ps would cut its lines to the width.
	r := start("echo ready; " + untilSize("90 120") + "; sh -c 'ps -o args= -p $$; : " + strings.Repeat("x", 60) + "END'")
	box.Tmux("resize-window", "-t", r.Fields["pane"], "-x", "50", "-y", "90")
	contains(t, c.Poll(r.ID).Output, "xEND")

	r = start(`printf '\e[?1049hready\n'; ` + untilSize("20 70"))
	box.Tmux("resize-window", "-t", r.Fields["pane"], "-x", "70", "-y", "20")
	inState(t, c.Poll(r.ID), "COMPLETED")
}

func TestClosingTheWindowOrTmuxKillsTheTask(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	for _, closing := range []string{"kill-window", "kill-server"} {
		r := c.Zsh("echo $$; sleep 600", rig.Args{"wait_for": `\d\n`})
		shell := identities(t, r.Output)
		if closing == "kill-window" {
			box.Tmux(closing, "-t", r.Fields["pane"])
		} else {
			server := identities(t, box.Tmux("display-message", "-p", "#{pid}"))
			box.Tmux(closing)
			rig.Eventually(t, func() error { return allGone(server) })
		}
		if end := c.Poll(r.ID, rig.Args{"full_output": true}); end.State != "KILLED" || end.Output != r.Output || allGone(shell) != nil {
			t.Errorf("after %s: %+v", closing, end)
		}
		if next := c.Zsh("read x"); next.Fields["pane"] == "" {
			t.Errorf("after %s the next command has no pane: %+v", closing, next)
		}
	}
}

func TestTheLastTenWindowsStayAndTheSpareGoesWithItsServer(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	for i := range 25 {
		c.Zsh(fmt.Sprint("echo n", i))
	}
	waitForWindows(t, box, "#{pane_dead} #{window_name}", func(list string) bool {
		return strings.Count(list, "1 ✓") == 10 && strings.Count(list, "\n") == 11 && strings.Contains(list, "echo n24")
	})
	c.Kill()
	waitForWindows(t, box, "#{window_name}", func(list string) bool { return strings.Count(list, "\n") == 10 })
}

func TestAnIdleSessionIsRemoved(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_IDLE_SESSION", "1")
	box.Tmux("new-session", "-d", "-s", "mine", "cat")
	c := box.Serve()
	c.Zsh("true")
	c.Close()
	waitForWindows(t, box, "#{session_name}", func(list string) bool { return list == "mine" })
}

func TestThePersonsTmuxIsLeftAlone(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("SECRET_KEY", "hush")
	box.Write(box.Home+"/.tmux.conf", rig.HostileTmuxConf)
	c := box.Serve()
	pane := c.Zsh("echo up; read x").Fields["pane"]
	box.WaitForScreen(pane, "\nup")
	if env := box.Tmux("show-environment", "-g"); strings.Contains(env, "hush") {
		t.Errorf("tmux kept the agent's variables: %s", env)
	}
	globals := func() string {
		return box.Tmux("show", "-g", ";", "show", "-gw", ";", "show", "-s", ";", "show-hooks", "-g", ";", "list-keys")
	}
	before := globals()

	// A second project with the same name gets a session of its own.
	twin := box.Command(box.Cuemux, "serve")
	twin.Dir = box.Root + "/other/work"
	box.Write(twin.Dir+"/f", "")
	expect(t, box.Connect(twin).Zsh("ls"), "f\n", 0)
	if sessions := box.Tmux("list-sessions", "-F", "#{session_name}"); !strings.HasPrefix(sessions, "cuemux-work\ncuemux-work-") || globals() != before {
		t.Errorf("the global options changed, or the sessions are %q", sessions)
	}
}

func TestTheDirectPtyIsChosenByItself(t *testing.T) {
	for reason, prepare := range map[string]func(*testing.T, *rig.Box){
		"not installed": func(t *testing.T, box *rig.Box) { withOnly(t, box, "zsh") },
		"out of order": func(_ *testing.T, box *rig.Box) {
			box.Write(box.Bin+"/tmux", "#!/bin/sh\necho out of order >&2; exit 1\n")
		},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			prepare(t, box)
			c := box.Serve()
			expect(t, c.Zsh("echo hi"), "hi\n", 0)
			contains(t, c.Text("zsh_health", nil), `"backend":"pty"`, `"status":"degraded"`, reason)
			contains(t, box.Serve("--backend", "tmux").Fails("zsh", rig.Args{"command": "echo hi"}), reason)
		})
	}
}

func TestHealthGivesTheAttachCommand(t *testing.T) {
	rig.SkipThroughHost(t, "the command is then `cuemux attach`")
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	contains(t, c.Text("zsh_health", nil), `"status":"healthy"`, `"backend":"tmux"`, `"attach":"cuemux attach"`)
	c.Zsh("true")
	contains(t, c.Text("zsh_health", nil), `"status":"healthy"`, `"backend":"tmux"`, `"attach":"tmux -S `+box.Socket+` attach -t cuemux-work"`)
	if _, err := os.Stat(box.Socket); err != nil {
		t.Error(err)
	}
	box.Setenv("NEVERHANG_TIMEOUT_MAX", "never")
	contains(t, box.Serve().Text("zsh_health", nil), `"status":"degraded"`, "NEVERHANG_TIMEOUT_MAX")
}
