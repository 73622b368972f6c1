package platform

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// Before 3.4, tmux crashes on a paste into a dead pane whose input is on.
func TestAPasteInAFinishedWindowDoesNothing(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	var panes []string
	for _, command := range []string{"read x", "read x; kill -KILL $PPID"} {
		r := c.Zsh(command)
		c.Try("zsh_send", rig.Args{"task_id": r.ID, "input": "go"})
		panes = append(panes, r.Fields["pane"])
	}
	box.Tmux("set-buffer", "text")
	for _, pane := range panes {
		waitForTmux(t, box, "1", "display-message", "-p", "-t", pane, "#{pane_dead}")
		if _, err := box.TryTmux("paste-buffer", "-p", "-t", pane); err != nil && !strings.Contains(err.Error(), "target pane has exited") {
			t.Error(err) // only a newer tmux may refuse it
		}
		box.Tmux("has-session", "-t", pane)
	}
}
