package platform

import (
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAStaleTMUXVariableIsIgnored(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_TMUX_SOCKET", "") // the default server is the sandbox's too, by TMUX_TMPDIR
	box.Setenv("TMUX", box.Root+"/gone/default,999999999,0")
	box.Setenv("TMUX_PANE", "%1")
	pane := box.Serve().Zsh("echo up; read x").Fields["pane"]
	out, err := box.Command("env", "-u", "TMUX", "tmux", "list-panes", "-a", "-F", "#{pane_id} #{@cuemux_role}").CombinedOutput()
	if pane == "" || err != nil || !strings.Contains(string(out), pane+" runner") {
		t.Errorf("the task has pane %q, and the default server: %s", pane, out)
	}
}

func TestTheBinaryMayLiveAtAnAwkwardPath(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	binary, err := os.ReadFile(box.Cuemux)
	must(t, err)
	moved := box.Write(box.Root+"/v=1 #S it's $x;/cuemux", string(binary))
	c := box.Connect(box.Command(moved, "serve", "--backend", "tmux"))
	id := c.Zsh("read x").ID
	attachPerson(t, box, "=cuemux-work:")
	box.Tmux("select-window", "-t", "=cuemux-work:dashboard")
	box.WaitForScreen("=cuemux-work:dashboard", id[:4])
	c.Text("tabs_spawn", rig.Args{"command": "PS1='$ ' exec sh -i", "label": "api"})
	contains(t, c.Text("tabs_dispatch", rig.Args{"target": "api", "text": "echo $((6 * 7))", "wait": 30}), `"reply":"42"`)
}
