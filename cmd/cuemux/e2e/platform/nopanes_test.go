package platform

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestTheLackOfPanesIsExplainedOnce(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_TMUX", box.Root+"/nowhere")
	c := box.Serve()
	contains(t, c.Zsh("echo hi").Notes, "tmux is not installed")
	if notes := c.Zsh("echo again").Notes; strings.Contains(notes, "tmux") {
		t.Errorf("the second reply says %q", notes)
	}
}
