package faults

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
)

func tmuxServer(t *testing.T, box *rig.Box) proc.Identity {
	t.Helper()
	pid, err := strconv.Atoi(box.Tmux("display-message", "-p", "#{pid}"))
	must(t, err)
	return identify(t, pid)
}

func TestLosingTheWindowTheSessionOrTmux(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "tmux")
	c := box.Serve()
	for _, fault := range []func(victim){
		func(v victim) { box.Tmux("kill-window", "-t", v.pane) },
		func(victim) {
			box.Tmux("new-session", "-d", "-s", "mine", "cat")
			box.Tmux("kill-session", "-t", "=cuemux-work")
		},
		func(victim) { signal(t, tmuxServer(t, box), syscall.SIGKILL) }, // which leaves its socket
	} {
		v := startVictim(t, box, c)
		fault(v)
		v.ended(t, c, "KILLED", "window was closed")
		awaitDeath(t, v.runner)
		nextCommandWorks(t, c)
	}
}

func TestAStoppedTmuxStopsNoCommand(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	v := startVictim(t, box, c)
	flood := c.Zsh("until [ -e flood ]; do sleep 0.05; done; seq 300000", rig.Args{"yield_after": 0})
	server := tmuxServer(t, box)
	rig.Freeze(t, server)
	box.Write("flood", "")
	mentions(t, c.Poll(flood.ID).Output, "\n300000:300000\n")
	v.finishes(t, c)
	startVictim(t, box, c) // takes any spare
	if direct := startVictim(t, box, c); direct.pane != "" {
		t.Errorf("a stopped tmux gave the pane %s", direct.pane)
	}
	mentions(t, c.Text("zsh_health", nil), "tmux does not answer")

	signal(t, server, syscall.SIGCONT)
	box.WaitForScreen(v.pane, "exit 7")
	if startVictim(t, box, box.Serve()).pane == "" || !server.Alive() {
		t.Error("tmux is not used again")
	}
}

func TestATmuxThatIsOnlySlowIsWaitedFor(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	// Like a client on an overloaded machine, it is ready to run for longer than a call may sleep.
	box.Write(box.Bin+"/tmux", "#!"+rig.Need(t, "zsh")+"\n"+
		"if [[ $* == *new-session* ]] && mkdir "+box.Root+"/slow 2>/dev/null; then until ((SECONDS > 6)); do :; done; fi\n"+
		"exec "+rig.Need(t, "tmux")+` "$@"`)
	if startVictim(t, box, box.Serve()).pane == "" {
		t.Error("the task has no pane")
	}
	_, err := os.Stat(box.Root + "/slow")
	must(t, err)
}

// The first stand-in says what a 3.3a client does to a 3.6a server.
func TestATmuxOfTheWrongVersionIsNamedAndLeftAlone(t *testing.T) {
	for name, wrong := range map[string]struct{ standIn, cause string }{
		"a client older than its server": {`echo 'server exited unexpectedly' >&2; exit 1`, "another version"},
		"another protocol":               {`echo 'protocol version mismatch (client 8, server 7)' >&2; exit 1`, "another version"},
		"too old":                        {`format='#{version}'; exec $real "${@//$format/3.1}"`, "3.2a or later"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			box.Tmux("new-session", "-d", "-s", "mine", "cat")
			standIn := box.Write(box.Bin+"/tmux", "#!"+rig.Need(t, "zsh")+"\nreal="+rig.Need(t, "tmux")+"\necho >> "+box.Root+"/calls\n"+wrong.standIn)
			c := box.Serve()
			nextCommandWorks(t, c)
			calls, _ := os.ReadFile(box.Root + "/calls")
			startVictim(t, box, c)
			startVictim(t, box, c).finishes(t, c)
			if later, _ := os.ReadFile(box.Root + "/calls"); len(later) > 2*len(calls) { // a busy machine may get to a second try
				t.Errorf("tmux was called %d times for the first command, and %d for the next two", len(calls), len(later)-len(calls))
			}
			health := c.Text("zsh_health", nil)
			mentions(t, health, `"backend":"pty"`)
			mentions(t, health, wrong.cause)
			mentions(t, box.Serve("--backend", "tmux").Fails("zsh", rig.Args{"command": "true"}), wrong.cause)
			must(t, os.Remove(standIn))
			if sessions := strings.Fields(box.Tmux("list-sessions", "-F", "#{session_name}")); len(sessions) != 1 {
				t.Errorf("the sessions are %q", sessions)
			}
		})
	}
}
