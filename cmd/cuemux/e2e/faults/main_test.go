// Package faults breaks what cuemux stands on. After each fault a task must end
// in a true state with its output so far, no call may hang, and the next command
// must work. docs/reliability.md and docs/security.md state what is tested here.
package faults

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
	"cuemux/store"
)

func TestMain(m *testing.M) { rig.Main(m) }

// victim is a task that has printed a line, and waits for a fault to strike.
type victim struct {
	id, pane      string
	shell, runner proc.Identity
	// said is its output so far.
	said string
	box  *rig.Box
}

// startVictim starts a task that, once released, prints "after" and exits with 7.
func startVictim(t *testing.T, box *rig.Box, c *rig.Client) victim {
	t.Helper()
	r := c.Zsh(`echo before $$ $PPID; until [ -e $CUEMUX_TASK ]; do sleep 0.05; done; echo after; exit 7`, rig.Args{"wait_for": `before.*\n`})
	v := victim{id: r.ID, pane: r.Fields["pane"], said: r.Output, box: box}
	v.shell, v.runner = twoProcesses(t, strings.TrimPrefix(r.Output, "before"))
	return v
}

func (v victim) release() { v.box.Write(v.id, "") }

// finishes checks that the task runs to its end, and that polls go on where they were.
func (v victim) finishes(t *testing.T, c *rig.Client) {
	t.Helper()
	v.release()
	check(t, c.Poll(v.id), "COMPLETED 7", "after\n")
}

// ended checks that the fault has ended the task, with its output kept.
func (v victim) ended(t *testing.T, c *rig.Client, state, reason string) {
	t.Helper()
	r := c.Poll(v.id, rig.Args{"full_output": true})
	check(t, r, state, v.said)
	mentions(t, r.Notes, reason)
	awaitDeath(t, v.shell)
}

// check compares a reply's state, followed by any exit status, and its output.
func check(t *testing.T, r rig.Reply, state, output string) {
	t.Helper()
	if got := strings.TrimSpace(r.State + " " + r.Fields["exit"]); got != state || r.Output != output {
		t.Errorf("got %s %.300q %s, want %s %.300q", got, r.Output, r.Notes, state, output)
	}
}

func mentions(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("no %q in %.600q", part, text)
	}
}

func nextCommandWorks(t *testing.T, c *rig.Client) {
	t.Helper()
	check(t, c.Zsh("echo next | cat; exit 3"), "COMPLETED 3", "next\n")
}

func identify(t *testing.T, pid int) proc.Identity {
	t.Helper()
	p, err := proc.Get(pid)
	if err != nil {
		t.Fatal(err)
	}
	return p.Identity()
}

func twoProcesses(t *testing.T, pids string) (first, second proc.Identity) {
	t.Helper()
	if _, err := fmt.Sscan(pids, &first.PID, &second.PID); err != nil {
		t.Fatalf("%v in %q", err, pids)
	}
	return identify(t, first.PID), identify(t, second.PID)
}

func signal(t *testing.T, id proc.Identity, sig syscall.Signal) {
	t.Helper()
	if err := id.Signal(sig); err != nil {
		t.Fatal(err)
	}
}

func awaitDeath(t *testing.T, ids ...proc.Identity) {
	t.Helper()
	for _, id := range ids {
		until(t, fmt.Sprint(proc.Args(id.PID), " has ended"), func() bool { return !id.Alive() })
	}
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	rig.Eventually(t, func() error {
		if holds() {
			return nil
		}
		return fmt.Errorf("%s", what)
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listedLive(box *rig.Box) int { return len(store.Home(box.State).AllLive()) }

func taskFile(box *rig.Box, id, name string) string { return box.State + "/tasks/" + id + "/" + name }
