package person

import (
	"fmt"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

const greet = `echo ready; read -r name; echo "hi $name"`

func TestAttachToATaskAndAnswerIt(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		r := c.Zsh(greet, rig.Args{"description": "Greet"})
		c.Zsh("echo other; sleep 600", running)
		term := openTerminal(t, box, 80, 24, `"$0" attach `+r.ID[:5])
		term.shows(`\$ echo ready; read`, "Greet · ", "\nready\n")
		term.press("Ada", "Enter")
		term.shows("hi Ada", "✓ exit 0")
		contains(t, c.Poll(r.ID).Output, "hi Ada")
	})
}

func TestDetachingLeavesTheTaskAndRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "pty")
	contains(t, cuemux(t, box, 1, "attach"), "no task is running")
	c := box.Serve()
	r := c.Zsh(`printf '\e[?1049hfull screen\n'; read -r x`, rig.Args{"pty": true, "wait_for": "full screen"})
	term := openTerminal(t, box, 80, 24, `before=$(stty -g); "$0" attach && [ "$(stty -g)" = "$before" ]`)
	term.shows("full screen")
	term.press("C-]")
	term.shows("detached; task "+r.ID, `\[exit 0\]`)
	if term.tmux("display-message", "-p", "#{alternate_on}") != "0\n" || c.Tasks(nil)[r.ID].Status != "running" {
		t.Error("the terminal is on the alternate screen, or the task has ended")
	}
	cuemux(t, box, 0, "kill", r.ID)
	openTerminal(t, box, 120, 24, `"$0" attach `+r.ID).shows("has ended", "cuemux logs "+r.ID, `\[exit 1\]`)
}

func TestAttachInsideTmuxSwitchesAndQGoesBack(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Write(box.Home+"/.tmux.conf", strings.Replace(rig.HostileTmuxConf, "destroy-unattached on", "status-position top", 1))
	r := box.Serve().Zsh(greet)
	term := openTerminal(t, box, 80, 24, `tmux -S "$CUEMUX_TMUX_SOCKET" new-session -s mine env CUEMUX_HOME="$CUEMUX_HOME" PS1=mine: sh`)
	term.shows("mine:\n")
	term.press(box.Cuemux+" attach "+r.ID, "Enter")
	term.shows("\nready\n")
	awaitFormat(t, box, "mine:", "#{session_attached}", "0")
	term.press("C-a", "1")
	term.shows("Needs you")
	term.press("q")
	awaitFormat(t, box, "mine:", "#{session_attached}", "1")
}

func TestAttachInsideAnotherTmuxShowsTheTaskItself(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	r := box.Serve().Zsh(greet)
	term := openTerminal(t, box, 80, 24, `tmux -S "$HOME/other" new-session "$0" attach `+r.ID)
	term.shows(`Ctrl-\] detaches`, "\nready\n")
	term.press("Ada", "Enter")
	contains(t, cuemux(t, box, 0, "logs", "-f", r.ID), "hi Ada")
}

func TestAttachInANewITermTab(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	mac := box.Mac()
	first := mac.Window("cat")
	r := box.Serve().Zsh(greet)
	cuemux(t, box, 0, "attach", "--tab", r.ID)
	for _, tab := range mac.State().Windows[0].Tabs {
		if id := tab.Sessions[0].ID; id != first {
			mac.WaitFor(id, "task "+r.ID)
			return
		}
	}
	t.Error("no tab was opened")
}

func TestOverSSHTasksSurviveTheConnectionAndCanBeAttached(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	// A login has none of the sandbox's variables, and must not reach the default tmux server.
	box.Write(box.Bin+"/cuemux", fmt.Sprintf("#!/bin/sh\nCUEMUX_ITERM=off CUEMUX_TMUX_SOCKET=%s exec %s \"$@\"\n", box.Socket, box.Cuemux))
	sshd := box.StartSSHD()
	connect := func() *rig.Client {
		return box.Connect(box.Command("ssh", "-F", sshd.Config, "box", "cd "+box.Work+" && "+box.Bin+"/cuemux serve"))
	}
	c := connect()
	r := c.Zsh(greet)
	c.Kill()

	term := openTerminal(t, box, 80, 24, sshd.SSH+" -t box 'cd "+box.Bin+" && ./cuemux attach'") // not in the project
	term.shows(`\$ echo ready`, "\nready\n")
	term.press("Ada", "Enter")
	term.shows("hi Ada", "✓ exit 0")
	if end := connect().Poll(r.ID); end.Fields["exit"] != "0" || !strings.Contains(end.Output, "hi Ada") {
		t.Errorf("after reconnecting: %+v", end)
	}
}
