package platform

import (
	"os"
	"slices"
	"testing"

	"cuemux/cmd/dev/rig"
)

// attachFrom runs `cuemux attach` in a terminal that is outside tmux.
func attachFrom(box *rig.Box, dir string) {
	openPane(box, slices.Concat([]string{"env", "-i"}, box.Env, []string{"sh", "-c", `cd "$1" && exec "$0" attach`, box.Cuemux, dir})...)
}

func TestAWorkersOpenQuestionIsAnnouncedAndAttachGoesThere(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	turnOnNotices(box, "")
	must(t, os.Symlink(rig.Program(t, "cmd/dev/standin-agent"), box.Bin+"/claude"))
	c := box.Serve()
	worker := rig.Decode[struct{ Target string }](t, c.Text("tabs_spawn", rig.Args{"command": "claude", "label": "api"})).Target
	// The reply tells the agent of the question, but the agent leaves it open.
	contains(t, c.Text("tabs_dispatch", rig.Args{"target": "api", "text": "ask", "wait": 30}), `"state":"blocked"`)

	got := waitForEvents(t, box, 1)[0]
	if got.Kind != "blocked" || got.Target != worker || got.Title != "api" || got.Question == "" || got.Attach != "cuemux attach "+worker {
		t.Errorf("got %+v", got)
	}
	attachFrom(box, box.Work)
	waitForTmux(t, box, worker, "list-clients", "-F", "#{pane_id}")
}

func TestAnApprovalIsAnnouncedAtOnceAndAttachGoesThereFromAnyFolder(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	turnOnNotices(box, "")
	box.Setenv("CUEMUX_NOTIFY_AFTER", "3600")
	settings, err := os.ReadFile(box.Home + "/.config/cuemux/config.toml")
	must(t, err)
	box.Settings(string(settings) + "[rules]\nask = ['touch *']\n")
	c := box.Serve()
	task := c.Zsh("touch it")
	c.Zsh("sleep 600", rig.Args{"yield_after": 0})

	if got := waitForEvents(t, box, 1)[0]; got.Kind != "approval" || got.Target != task.ID || got.Title != "touch it" {
		t.Errorf("got %+v", got)
	}
	attachFrom(box, "/")
	waitForTmux(t, box, task.Fields["pane"], "list-clients", "-F", "#{pane_id}")
}
