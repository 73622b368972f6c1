// Package platform tests what differs between machines: versions of tmux, where
// it is installed, and what people's tmux set-ups do to cuemux's sessions.
package platform

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.1000q", part, text)
		}
	}
}

// openPane runs a program in a new session of the person's.
func openPane(box *rig.Box, program ...string) string {
	return box.Tmux(append([]string{"new-session", "-d", "-x", "100", "-y", "30", "-c", box.Work, "-P", "-F", "#{pane_id}"}, program...)...)
}

func waitForFile(t *testing.T, path, want string) {
	t.Helper()
	rig.Eventually(t, func() error {
		if got, _ := os.ReadFile(path); string(got) != want {
			return fmt.Errorf("%s holds %q, not %q", path, got, want)
		}
		return nil
	})
}

// waitForTmux waits until a tmux command prints exactly that.
func waitForTmux(t *testing.T, box *rig.Box, want string, args ...string) {
	t.Helper()
	rig.Eventually(t, func() error {
		if got, err := box.TryTmux(args...); err != nil || got != want {
			return fmt.Errorf("tmux %q printed %q, not %q", args, got, want)
		}
		return nil
	})
}
