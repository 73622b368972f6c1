package person

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestTheDashboardApprovesOnlyWhatItHasShownWhole(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Settings("[rules]\nask = ['echo *']\n")
	c := box.Serve()
	long := c.Zsh(strings.Repeat("true\n", 25)+"echo the end", rig.Args{"yield_after": 30})
	term := openTerminal(t, box, 80, 24, `"$0" watch`)
	term.shows(`\? approval`, "enter review")
	term.press("Enter")
	term.shows("more lines", "allow it")
	term.press("y", "Enter", "Space")
	term.shows("echo the end", "esc goes back")
	if reply := c.Poll(long.ID, rig.Args{"wait": 0}); reply.Fields["waiting"] != "approval" {
		t.Fatalf("approved before it was shown: %+v", reply)
	}
	term.press("y", "Enter")
	term.shows("passed")
	contains(t, c.Poll(long.ID).Output, "the end\n")

	refused := c.Zsh("echo no > ran", rig.Args{"yield_after": 30})
	term.shows(`▌ \? approval`)
	term.press("Enter")
	term.shows("echo no > ran", "allow it")
	term.press("n", "Enter")
	term.shows("✗ error")
	contains(t, c.Try("zsh_poll", rig.Args{"task_id": refused.ID}).Text, "the person refused")
}
