package hosts

import (
	"os"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

func TestRulesHoldAtEveryDoorOfAHost(t *testing.T) {
	l := newLaptop(t)
	l.configure("[rules]\ndeny = ['touch *']")
	far := l.prefixHost("build")
	far.Settings("[rules]\ndeny = ['mkdir *']")
	l.Write(l.Home+"/.claude/settings.json", `{"permissions": {"deny": ["Bash(ln:*)"]}}`)
	c := l.ConnectAs(mcpclient.Identity{Name: "claude-code"})

	contains(t, c.Fails("zsh", zshOnBuild("true && touch made")), "touch *", l.Home+"/.config/cuemux/config.toml")
	contains(t, c.Fails("zsh", zshOnBuild("mkdir made")), "mkdir *", far.Home+"/.config/cuemux/config.toml")
	contains(t, c.Fails("zsh", zshOnBuild("ln -s . made")), l.Home+"/.claude/settings.json")
	shell := c.Zsh("PS1='$ ' bash --norc", onBuild, rig.Args{"pty": true, "background": true})
	contains(t, c.Fails("zsh_send", rig.Args{"task_id": shell.ID, "input": "touch made"}), "touch *")
	contains(t, c.Fails("execute_command", rig.Args{"pane": shell.ID, "command": "touch made"}), "touch *")
	contains(t, c.Fails("tabs_dispatch", rig.Args{"target": shell.ID, "text": "touch made"}), "touch *")
	contains(t, c.Fails("tabs_spawn", rig.Args{"host": "build", "command": "touch made"}), "touch *")
	if _, err := os.Lstat(far.Work + "/made"); err == nil {
		t.Error("a denied command ran")
	}

	l.configure("mistake =")
	contains(t, c.Fails("zsh", zshOnBuild("true")), "line ")
}

func TestThePersonApprovesACommandOnAHost(t *testing.T) {
	l := newLaptop(t)
	l.configure("[rules]\nask = ['echo deploy*']")
	far := l.prefixHost("build")
	questions, answers := make(chan string, 2), make(chan bool, 2)
	c := l.ConnectAs(mcpclient.Identity{Name: "asker", Elicit: func(message string) rig.Args {
		questions <- message
		return rig.Args{"action": "accept", "content": rig.Args{"approve": <-answers}}
	}})
	answers <- false
	c.Fails("zsh", zshOnBuild("echo deploy >> log"))
	contains(t, <-questions, "On host build", "echo deploy >> log", far.Work)
	answers <- true
	expect(t, c.Zsh("echo deploy >> log; cat log", onBuild), "deploy\n", 0)

	// A client that cannot ask leaves the question in the task's window.
	plain := l.Serve()
	r := plain.Zsh("echo deploy again", onBuild)
	if r.Fields["waiting"] != "approval" {
		t.Fatalf("got %+v", r)
	}
	plain.Fails("zsh_send", rig.Args{"task_id": r.ID, "input": "y"})
	pane := l.terminal(`"$0" attach`)
	l.WaitForScreen(pane, "echo deploy again")
	l.Tmux("send-keys", "-t", pane, "y", "Enter")
	contains(t, plain.Poll(r.ID, rig.Args{"wait_for": "(?m)^deploy again"}).Output, "deploy again\n")
}

func TestAHostIsNoWayRoundTheSandbox(t *testing.T) {
	rig.LinuxOnly(t, "the sandbox has been run only with bubblewrap")
	l := newLaptop(t)
	far := l.prefixHost("build")
	l.configure("[hosts.home]\n" + rig.PrefixFor(far.Env) + "\ndir = '~'")
	c := l.Serve("--sandbox", "project")
	expect(t, c.Zsh("echo x > inside; cat inside", onBuild), "x\n", 0)
	c.Zsh("echo x > "+far.Home+"/outside", onBuild)
	c.Fails("zsh", rig.Args{"host": "home", "command": "echo x > outside"})
	if read(far, far.Home+"/outside") != "" {
		t.Error("a command wrote outside the host's project")
	}

	readOnly := l.Serve("--read-only")
	r := c.Zsh("echo unread; "+gate("never"), onBuild, rig.Args{"yield_after": 0})
	contains(t, readOnly.Poll(r.ID, rig.Args{"wait_for": "unread"}).Output, "unread")
	contains(t, r.Output+c.Poll(r.ID, rig.Args{"wait": 0}).Output, "unread")
}
