package prompts

import (
	"strings"
	"testing"
)

func TestInteractiveShells(t *testing.T) {
	for command, want := range map[string]bool{
		"-zsh": true, "/bin/zsh-5.9 -f": true, "bash --rcfile x -i": true, "bash +o history": true, "fish -C greet": true, "bash --norc": true,
		"sh -c x": false, "bash -lc x": false, "bash build.sh": false, "fish --command x": false, "ssh": false, "": false,
	} {
		if got := IsInteractiveShell(strings.Fields(command)); got != want {
			t.Errorf("%q: got %v", command, got)
		}
	}
	if !IsRelay("tmux: client") || !IsRelay("/usr/bin/ssh") || IsRemote("sudo") || IsRelay("python3") {
		t.Error("a relay was misjudged")
	}
}
