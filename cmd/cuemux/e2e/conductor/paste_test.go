package conductor

import (
	"fmt"
	"testing"

	"cuemux/cmd/dev/rig"
)

// Before 3.4, tmux crashes on a paste into a dead pane whose input is on.
func TestAPasteInAFinishedWorkerDoesNothing(t *testing.T) {
	s := newStage(t, "tmux")
	worker := s.spawn(rig.Args{"command": "PS1='$ ' exec bash --norc", "label": "worker"}).Target
	s.box.Tmux("send-keys", "-t", worker, "exit", "Enter", ";", "set-buffer", "text")
	rig.Eventually(t, func() error {
		if dead := s.box.Tmux("display-message", "-p", "-t", worker, "#{pane_dead}"); dead != "1" {
			return fmt.Errorf("pane_dead is %q", dead)
		}
		return nil
	})
	s.box.Tmux("paste-buffer", "-t", worker)
	s.box.Tmux("has-session", "-t", worker)
}
