// Package iterm_test runs the bridge's real script under the stand-in osascript.
package iterm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/iterm"
)

func TestMain(m *testing.M) { rig.Main(m) }

type world struct {
	*rig.Mac
	t      *testing.T
	box    *rig.Box
	bridge iterm.Bridge
}

func newWorld(t *testing.T) world {
	t.Parallel()
	box := rig.New(t)
	mac := box.Mac()
	return world{Mac: mac, t: t, box: box, bridge: iterm.Bridge{Program: mac.Osascript}}
}

// recorder is a command that says "ready", then keeps each byte typed in a file.
func recorder(file string) []string {
	return []string{"sh", "-c", `stty raw -echo; exec 3>"$0"; echo ready; exec cat >&3`, file}
}

func (w world) waitForFile(file, want string) {
	w.t.Helper()
	rig.Eventually(w.t, func() error {
		if got, err := os.ReadFile(filepath.Join(w.box.Work, file)); err != nil || string(got) != want {
			return fmt.Errorf("%s holds %d bytes, %.300q, not %d, %.300q (%v)", file, len(got), got, len(want), want, err) //nolint:errorlint // may be nil
		}
		return nil
	})
}

// assertUntouched shows that nothing reached a recorder before a mark typed now.
func (w world) assertUntouched(id, file string) {
	w.t.Helper()
	w.Type(id, "mark")
	w.waitForFile(file, "mark")
}

func (w world) ready(ids ...string) {
	w.t.Helper()
	for _, id := range ids {
		w.WaitFor(id, "ready")
	}
}

func (w world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
