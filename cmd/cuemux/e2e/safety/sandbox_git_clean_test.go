package safety_test

import "testing"

// An unset variable leaves -e without its pattern, which git refuses.
func TestTheSandboxsPreviewOfGitCleanRemovesNothing(t *testing.T) {
	t.Parallel()
	box := newBox(t, "[sandbox]\nmode = \"project\"\n")
	outside(t, box, "git init -q; echo mine > notes")
	reply := box.Serve().Zsh("git clean -f -e $UNSET")
	if reply.Fields["exit"] == "0" {
		t.Errorf("git took the command: %+v", reply)
	}
	outside(t, box, "test -e notes")
}
