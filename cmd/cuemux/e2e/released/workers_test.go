//go:build released

package released

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestTheReleasesLostWorkerIsKnownByItsOldIDAndResumes(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	must(t, os.Symlink(rig.Program(t, "cmd/dev/standin-agent"), box.Bin+"/claude"))
	old := serveReleased(t, box)
	worker := rig.Decode[struct{ Target string }](t, old.Text("tabs_spawn", rig.Args{"command": "claude --transcript", "label": "api", "prompt": "hold never"}))
	old.Close()
	box.Tmux("kill-server")

	c := box.Serve()
	rig.Eventually(t, func() error {
		if got := c.Try("tabs_peek", rig.Args{"target": worker.Target}).Text; !strings.Contains(got, "is lost") {
			return fmt.Errorf("got %s", got)
		}
		return nil
	})
	contains(t, c.Text("tabs_spawn", rig.Args{"label": "api", "resume": true}), `"outcome":"interrupted"`)
	contains(t, c.Text("tabs_dispatch", rig.Args{"target": "api", "text": "go on", "wait": 60}), `"reply":"answer 2"`)
}
