package person

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestTheViewFollowsUntilThePersonMovesOrTypes(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	term := openTerminal(t, box, 120, 24, `"$0" attach`)
	term.shows("Nothing has run yet", "following new commands")
	// When run has exited, it has moved the view or chosen not to.
	run := func(name string) string {
		cuemux(t, box, 0, "run", "echo "+name)
		return box.Tmux("display-message", "-p", "-t", "cuemux-work:", "#{window_name}")
	}
	stays := func(on, why string) {
		t.Helper()
		if shown := run("unseen"); !strings.Contains(shown, on) {
			t.Fatalf("the view went to %q, although %s", shown, why)
		}
	}
	c := box.Serve()
	follows := func(command string, args ...rig.Args) rig.Reply {
		t.Helper()
		r := c.Zsh(command, args...)
		term.shows("task " + r.ID)
		return r
	}

	term.press("j")
	term.shows("f follow new commands")
	stays("dashboard", "the person typed in the dashboard")
	term.press("f")
	term.shows("following new commands")
	follows("echo one")
	if repl := follows(rig.Python(t), rig.Args{"pty": true}); repl.Fields["waiting"] != "repl" {
		t.Fatalf("python: %+v", repl)
	}
	question := follows("read -r 'a?Go on? [y/N] '", rig.Args{"pty": true})
	term.shows("not following")
	stays("read", "a question shows")
	cuemux(t, box, 0, "send", question.ID, "y")
	term.shows("✓ exit 0")

	follows("echo typed; sleep 600", running)
	term.press("x")
	term.shows("not following")
	stays("echo typed", "the person typed there")
	term.press(prefix(box), windowKey(box, 1))
	term.shows(`\$ echo unseen`)
	pane := box.Tmux("display-message", "-p", "-t", "cuemux-work:", "#{pane_id}")
	run("later")
	awaitFormat(t, box, "cuemux-work:", "#{pane_id}", pane)
}

func TestTheStatusLineFitsADozenWindowsAndAQuestionRings(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	for i := range 10 {
		c.Zsh(fmt.Sprintf("exit %d # a name that is far too long", i/9))
	}
	c.Zsh("echo '#[bold]' up; sleep 600", running)
	term := openTerminal(t, box, 80, 24, `"$0" attach`)
	term.shows(`\$ echo`)
	term.press(prefix(box), windowKey(box, 0))
	term.shows("Running")
	asking := c.Zsh(`read -rs 'p?Password: ' </dev/tty`)

	screen := term.shows(`\d dashboard .*\d+\? read -rs`)
	status := screen[strings.LastIndex(strings.TrimRight(screen, "\n"), "\n"):]
	if strings.Count(status, "✓") != 9 || !strings.Contains(status, "✗") || !strings.Contains(status, "● echo '#") || strings.ContainsAny(status, "·‹›") {
		t.Errorf("the status line is %q", status)
	}
	rig.Eventually(t, func() error {
		if term.tmux("display-message", "-p", "#{window_bell_flag}") != "1\n" {
			return fmt.Errorf("the person's terminal has not rung")
		}
		return nil
	})
	openTerminal(t, box, 80, 24, `"$0" attach`).shows("task " + asking.ID)
}

func TestASlowTmuxCallDoesNotTurnTheViewBack(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Write(box.Bin+"/tmux", fmt.Sprintf(`#!/bin/sh
case "$*" in *if-shell*select-window*)
	mkdir %[2]s/held 2>/dev/null && { sleep 2; %[1]s "$@"; mkdir %[2]s/through; exit; }
esac
exec %[1]s "$@"
`, rig.Need(t, "tmux"), box.Work))
	exists := func(name string) func() error {
		return func() error { _, err := os.Stat(box.Work + "/" + name); return err }
	}
	c := box.Serve()
	c.Zsh("echo first; sleep 600", running)
	rig.Eventually(t, exists("held"))
	second := c.Zsh("echo second; sleep 600", running)
	rig.Eventually(t, exists("through"))
	awaitFormat(t, box, "cuemux-work:", "#{pane_id}", second.Fields["pane"])
}
