package person

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAnAgentsAnswerCannotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	standIn(t, box)
	cuemux(t, box, 0, "spawn", "claude --transcript", "--label", "reviewer")
	const say = `say before\x1b]2;retitled\aafter`

	contains(t, cuemux(t, box, 0, "dispatch", "reviewer", say, "--wait", "60"), "before\x1b]2;retitled\aafter")

	pane := box.Tmux("new-session", "-d", "-P", "-F", "#{pane_id}", "-c", box.Work,
		"sh", "-c", `"$0" dispatch reviewer "$1" --wait 60; echo "status $?"; read x`, box.Cuemux, say)
	contains(t, box.WaitForScreen(pane, "status 0"), "before", "retitled", "after")
	if title := box.Tmux("display-message", "-p", "-t", pane, "#{pane_title}"); strings.Contains(title, "retitled") {
		t.Errorf("the answer set the title to %q", title)
	}
}
