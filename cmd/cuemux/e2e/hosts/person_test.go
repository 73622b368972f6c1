package hosts

import (
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestThePersonListsReadsTypesAndKills(t *testing.T) {
	l := newLaptop(t)
	l.prefixHost("build")
	l.configure("[hosts.dead]\ncommand = ['false']")
	c := l.Serve()
	local := c.Zsh("echo here")
	r := c.Zsh(`read 'name?Name: '; echo "hello $name"; `+gate("never"), onBuild)

	contains(t, l.cuemux(0, "ls"), local.ID, r.ID, "read 'name?Name", "host dead cannot be used")
	contains(t, l.cuemux(0, "ls", "--json"), `"task_id":"`+r.ID+`"`, `"waiting":"input"`)
	if listed := l.cuemux(0, "ls", "--local"); strings.Contains(listed, "@build") {
		t.Errorf("--local gave %s", listed)
	}
	follower := l.terminal(`"$0" logs -f ` + r.ID)
	l.cuemux(0, "send", r.ID[:4]+"@build", "Ada")
	l.WaitForScreen(follower, "hello Ada")
	l.cuemux(0, "kill", r.ID)
	l.WaitForScreen(follower, "[exit 0]")
	contains(t, c.Poll(r.ID).Output, "hello Ada")
	contains(t, l.cuemux(1, "logs", "ffffffff@build"), "host build", "unknown task")
	contains(t, l.cuemux(1, "kill", "ffffffff@biuld"), `"biuld" is not set up`)
}

func TestAttachGoesToTheHost(t *testing.T) {
	l := newLaptop(t)
	l.sshHost("box")
	c := l.Serve()

	outside := c.Zsh(`printf 'Your %s: ' name; read name; echo "hello $name"`, onBuild)
	pane := l.terminal(`unset TMUX; "$0" attach ` + outside.ID)
	contains(t, l.WaitForScreen(pane, "Your name:"), "dashboard") // the status line of the host's tmux
	l.Tmux("send-keys", "-t", pane, "Ada", "Enter")
	contains(t, c.Poll(outside.ID, rig.Args{"wait_for": "hello"}).Output, "hello Ada")

	// Without an id it finds the question, and inside tmux it does not nest another.
	inside := c.Zsh(`printf 'Pass%s: ' word; read -s secret; echo "length ${#secret}"`, onBuild)
	pane = l.terminal(`"$0" attach`)
	l.WaitForScreen(pane, "Password:")
	l.Tmux("send-keys", "-t", pane, "hunter2", "Enter")
	l.WaitForScreen(pane, "[exit 0]")
	contains(t, c.Poll(inside.ID).Output, "length 7")
}

func TestAttachFindsAQuestionBesideASilentHost(t *testing.T) {
	l := newLaptop(t)
	l.prefixHost("build")
	l.Serve().Zsh(`printf 'Pass%s: ' word; read -s secret`, onBuild)
	l.configure("[hosts.away]\ncommand = ['sh', '-c', 'cat >/dev/null']")
	l.WaitForScreen(l.terminal(`"$0" attach`), "Password:")
}

func TestAHostThatHasNotAnsweredIsNamed(t *testing.T) {
	l := newLaptop(t)
	l.Setenv("CUEMUX_HOST_TIMEOUT", "6")
	l.Setenv("CUEMUX_BACKEND", "pty")
	l.configure("[hosts.away]\ncommand = ['sh', '-c', 'cat >/dev/null']")
	contains(t, l.cuemux(0, "ls"), "host away ")
	contains(t, l.cuemux(1, "attach"), "host away ", "cuemux attach @away")
}

func TestHostAddAndRemove(t *testing.T) {
	l := newLaptop(t)
	far := l.newFarBox()
	if err := os.Mkdir(far.Home+"/shop", 0o755); err != nil {
		t.Fatal(err)
	}
	const own = "# my rules\n[rules]\ndeny = ['git push*'] # never\n"
	path := l.Settings(own)
	add := append([]string{"host", "add", "dev", "--dir", l.Home + "/shop", "--", "env", "-i"}, far.Env...)
	contains(t, l.cuemux(0, add...), "Added dev", "dev is ready", far.Home+"/shop")
	l.cuemux(0, "host", "add", "gpu.lab", "me@gpu", "--no-connect")
	contains(t, l.cuemux(0, "host", "list"), "dev", "~/shop", "env -i", "gpu.lab", "ssh me@gpu")
	contains(t, l.cuemux(1, "host", "add", "dev", "--no-connect"), "exists already")
	contains(t, l.cuemux(1, "host", "add", "a@b", "--no-connect"), "cannot be a host's name")
	contains(t, l.cuemux(2, "host", "add", "x", "docker", "exec"), "-- and a command prefix")
	l.cuemux(0, "host", "remove", "dev")
	l.cuemux(0, "host", "remove", "gpu.lab")
	contains(t, l.cuemux(1, "host", "remove", "dev"), "there is no host")
	if got := read(l.Box, path); strings.TrimSpace(got) != strings.TrimSpace(own) {
		t.Errorf("the file is now %q", got)
	}
}
