package install_test

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAMistakeInTheSettingsIsReportedUntilItIsFixed(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	path := box.Settings("[rules]\ndenny = []\n[notify]\ntmux = 'no'\n")
	mistakes := []string{path, "line 2: rules.denny", "line 4: notify.tmux"}
	expect(t, box.Command(box.Cuemux, "doctor"), 1, append(mistakes, "ran a command in a window")...)
	for _, want := range append(mistakes, "degraded") {
		if health := c.Text("zsh_health", nil); !strings.Contains(health, want) {
			t.Errorf("no %q in %s", want, health)
		}
	}
	box.Settings("[rules]\ndeny = []\n")
	if health := c.Text("zsh_health", nil); !strings.Contains(health, `"healthy"`) {
		t.Errorf("got %s", health)
	}
}
