package commands

import (
	"fmt"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// Masking asks git about each token in the output, and git fails when it finds none.
func TestTheRunnersOwnGitIsNoLostChild(t *testing.T) {
	rig.LinuxOnly(t, "only Linux hands orphans to the runner")
	box := quickBox(t)
	c := box.Serve()
	c.Zsh("git init -q")
	const tokens = `for i in 1 2 3 4 5; do printf "gh%s_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R$i\n" p; sleep 0.05; done`
	parent := c.Zsh("sh -c '" + gate("go") + "; " + tokens + "; exit 3' &")
	open(box, "go")
	var notes string
	rig.Eventually(t, func() error {
		if notes += c.Zsh("true").Notes; !strings.Contains(notes, "with exit 3") {
			return fmt.Errorf("the notes are %q", notes)
		}
		return nil
	})
	if strings.Count(notes, "(pid ") != 1 {
		t.Errorf("only sh has died, but the notes are %q", notes)
	}
	contains(t, c.Poll(parent.ID, rig.Args{"wait": 0}).Output, "[masked:github-token]")
}
