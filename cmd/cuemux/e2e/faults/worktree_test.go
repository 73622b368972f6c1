package faults

import (
	"slices"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAWorktreeOnAFullDiskNamesTheCauseAndLeavesNothing(t *testing.T) {
	t.Parallel()
	if ownMounts() == nil {
		t.Skip("this user may not mount a small disk")
	}
	box := rig.New(t)
	const script = `mount -t tmpfs -o size=4m small "$PWD"; cd "$PWD"; git init -qb main
		for name in a b c d e f g h; do yes | head -c 400000 >$name; done
		git add .; git -c user.name=a -c user.email=a@example.test commit -qm big; exec "$0" serve`
	words := slices.Concat(ownMounts(), []string{"sh", "-ec", script, box.Cuemux})
	c := box.Connect(box.Command(words[0], words[1:]...))
	mentions(t, c.Fails("tabs_spawn", rig.Args{"command": "sh", "worktree": "fix"}), "the disk seems too full")
	if left := c.Text("tabs_list", rig.Args{"all": true}); left != "[]" {
		t.Errorf("the tabs are %s", left)
	}
}
