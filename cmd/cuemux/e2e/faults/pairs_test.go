package faults

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
)

// These tests have two faults at once.

func TestATaskOnAFullDiskIsFoundAfterARestart(t *testing.T) {
	t.Parallel()
	for name, d := range disks() {
		if name != "full" && name != "file size limit" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			box.Setenv("CUEMUX_BACKEND", "pty") // a runner then has its server's limits and mounts
			must(t, os.Mkdir(box.State, 0o700))
			// One shell starts both servers, so that they see the same disk. Its
			// report of the kill would be a write that the size limit ends it for.
			words := []string{"sh", "-c", d.setUp + "\n" + d.spoil + "\n" + `{ "$0" serve; } 2>/dev/null; exec "$0" serve`, box.Cuemux}
			if d.private {
				words = append(ownMounts(), words...)
			}
			c := box.Connect(box.Command(words[0], words[1:]...))
			polled, killed, unheard := startVictim(t, box, c), startVictim(t, box, c), startVictim(t, box, c)
			for _, p := range proc.Descendants(c.Cmd.Process.Pid) {
				if p.Parent == c.Cmd.Process.Pid {
					signal(t, p.Identity(), syscall.SIGKILL)
					awaitDeath(t, p.Identity())
				}
			}

			unheard.release()
			awaitDeath(t, unheard.shell)

			if listed := c.Tasks(nil); listed[polled.id].Status != "running" || !strings.HasPrefix(listed[killed.id].Command, "echo before") {
				t.Errorf("the tasks are %+v", listed)
			}
			c.Text("zsh_kill", rig.Args{"task_id": killed.id[:6]})
			awaitDeath(t, killed.shell)
			c.Poll(polled.id, rig.Args{"wait": 0})
			polled.release()
			awaitDeath(t, polled.shell)
			c.Zsh("true") // by which time the server has heard of the end
			polled.finishes(t, c)

			// It ended with no server to tell and no room, so its runner stays until there is some.
			whole := rig.Args{"full_output": true}
			check(t, c.Poll(unheard.id, whole), "COMPLETED 7", unheard.said+"after\n")
			if d.cure != "" {
				c.Zsh(d.cure)
				awaitDeath(t, unheard.runner)
				stored := c.Zsh("cd $CUEMUX_HOME/tasks/" + unheard.id + " && cat log.* result.json task.json")
				for _, part := range []string{unheard.said + "after\n", `"exit_code":7}`, "echo before"} {
					mentions(t, stored.Output, part)
				}
			}
		})
	}
}
