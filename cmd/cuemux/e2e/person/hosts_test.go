package person

import (
	"fmt"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestTheDashboardShowsHostsAndKillsThere(t *testing.T) {
	t.Parallel()
	near, far := rig.New(t), rig.New(t)
	env := far.Command("true").Env
	env = append(env, rig.SharedCopy())
	near.Settings(fmt.Sprintf("[hosts.far]\n%s\ndir = %q\n[hosts.gone]\ncommand = ['false']\n", rig.PrefixFor(env), far.Work))
	c := near.Serve()
	task := c.Zsh("echo up there; sleep 600", running, rig.Args{"host": "far", "yield_after": 60})
	term := openTerminal(t, near, 100, 30, `"$0" watch`)
	term.shows(`▌ ● running +echo up there.*@far`, `Hosts\n +✗ no link +gone`, "│ up there")
	term.press("x", "y")
	term.shows("✗ killed")
	if end := c.Poll(task.ID); end.State != "KILLED" {
		t.Errorf("the agent got %+v", end)
	}
	term.press("g")
	term.shows("│ host gone")
}
