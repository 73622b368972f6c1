package faults

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"cuemux/cmd/dev/rig"
)

// disk is a way to make the state folder unwritable. Its fields are shell code:
// setUp runs before the server, in its process, and the others as its commands.
type disk struct {
	private            bool // it mounts, and so needs a mount namespace of its own
	setUp, spoil, cure string
}

// ownMounts returns the words that run a program in a private mount namespace,
// or nil where that is not allowed.
var ownMounts = sync.OnceValue(func() []string {
	for _, words := range [][]string{{"unshare", "--mount"}, {"unshare", "--mount", "--map-current-user", "--keep-caps"}} {
		if exec.Command(words[0], append(words[1:], "mount", "-t", "tmpfs", "probe", "/tmp")...).Run() == nil {
			return words
		}
	}
	return nil
})

// disks returns every way that this machine and user allow.
func disks() map[string]disk {
	ways := map[string]disk{"file size limit": {setUp: "ulimit -f 0"}}
	if os.Getuid() != 0 {
		ways["no permission"] = disk{spoil: "until chmod -R a-w $CUEMUX_HOME; do :; done", cure: "chmod -R u+w $CUEMUX_HOME"}
	}
	if ownMounts() != nil {
		ways["full"] = disk{
			private: true, setUp: "mount -t tmpfs -o size=8m,mode=700 small $CUEMUX_HOME",
			spoil: "head -c 9000000 /dev/zero > $CUEMUX_HOME/filler", cure: "rm $CUEMUX_HOME/filler",
		}
		ways["read-only"] = disk{private: true, spoil: "mount --bind -o ro $CUEMUX_HOME $CUEMUX_HOME", cure: "umount -l $CUEMUX_HOME"}
	}
	return ways
}

func (d disk) serve(t *testing.T, box *rig.Box) *rig.Client {
	must(t, os.Mkdir(box.State, 0o700))
	words := []string{"sh", "-ec", d.setUp + "\nexec \"$0\" serve", box.Cuemux}
	if d.private {
		words = append(ownMounts(), words...)
	}
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+w", box.State).Run() })
	return box.Connect(box.Command(words[0], words[1:]...))
}

func TestCommandsRunOnADiskThatTakesNothing(t *testing.T) {
	t.Parallel()
	for name, d := range disks() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			c := d.serve(t, box)
			early := startVictim(t, box, c)
			c.Zsh(":; " + d.spoil)

			check(t, c.Poll(early.id, rig.Args{"wait": 0}), "RUNNING", "")
			early.finishes(t, c)
			check(t, c.Poll(early.id), "COMPLETED 7", "")
			check(t, c.Poll(early.id, rig.Args{"full_output": true}), "COMPLETED 7", early.said+"after\n")
			nextCommandWorks(t, c)
			flood := c.Zsh("seq 400000")
			if flood.State != "COMPLETED" || !strings.Contains(flood.Output, "\n400000\n[") {
				t.Errorf("a flood gave %s %s", flood.State, flood.Notes)
			}
			mentions(t, flood.Output, "bytes were not kept")
			mentions(t, flood.Notes, "the state folder cannot be written")
			mentions(t, c.Text("zsh_health", nil), "the state folder cannot be written")
			mentions(t, c.Try("zsh", rig.Args{"command": "cd /", "session": "s", "yield_after": 60}).Text, "the session")
			late := startVictim(t, box, c)
			if d.cure == "" {
				late.finishes(t, c)
				return
			}

			c.Zsh(d.cure)
			late.finishes(t, c)
			stored := c.Zsh("cd $CUEMUX_HOME/tasks/" + late.id + " && cat log.* result.json task.json")
			for _, part := range []string{late.said + "after\n", `"exit_code":7`, "echo before"} {
				mentions(t, stored.Output, part)
			}
			if strings.Contains(stored.Notes, "cannot be written") {
				t.Errorf("still noted: %s", stored.Notes)
			}
		})
	}
}
