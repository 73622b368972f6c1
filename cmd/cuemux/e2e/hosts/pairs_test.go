package hosts

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/sandbox"
	"cuemux/panes/proc"
)

// These tests have two faults at once, or a person's own ssh and shell settings.

func TestOutputLostUnderAStalledLinkReachesTheNextServer(t *testing.T) {
	for name, quit := range map[string]func(*rig.Client){"closed": func(c *rig.Client) { c.Close() }, "killed": func(c *rig.Client) { c.Kill() }} {
		t.Run(name, func(t *testing.T) {
			l := newLaptop(t)
			far := l.sshHost("box")
			first := l.Serve()
			r := first.Zsh("echo seen; "+gate("go")+"; echo lost; "+gate("end")+"; echo last", onBuild, running)
			far.cable.loseReplies()
			reply := inBackground(t, first, "zsh_poll", rig.Args{"task_id": r.ID, "wait_for": "lost", "wait": 600})
			far.Write("go", "")
			far.cable.awaitLoss()
			far.cable.loseRequests()
			quit(first)
			reply()

			far.Write("end", "")
			expect(t, l.Serve().Poll(r.ID), "lost\nlast\n", 0)
		})
	}
}

func TestAServerThatQuitsLeavesWhatItHasReadRead(t *testing.T) {
	l := newLaptop(t)
	far := l.prefixHost("build")
	first := l.Serve()
	r := first.Zsh("echo seen; "+gate("end")+"; echo last", onBuild, running)
	first.Close()
	far.Write("end", "")
	expect(t, l.Serve().Poll(r.ID), "last\n", 0)
}

func TestAFullSignInIsFollowedByAnother(t *testing.T) {
	l := newLaptop(t)
	far := l.sshHostWith(sandbox.SSHDOptions{Config: "MaxSessions 1"}, "locked", "LogLevel QUIET")
	for range 2 {
		c := l.Serve()
		task := signInTask(t, c, "Enter passphrase")
		l.cuemux(0, "send", task, far.sshd.Passphrase)
		c.Poll(task)
		expect(t, c.Zsh("echo hi", onBuild), "hi\n", 0)
	}
}

func TestSSHOptionsForTunnelsDoNotBreakALink(t *testing.T) {
	l := newLaptop(t)
	l.sshHost("box", "StdinNull yes", "SessionType none", "ForkAfterAuthentication yes", "IgnoreUnknown UseKeychain", "UseKeychain yes")
	expect(t, l.Serve().Zsh("echo hi", onBuild), "hi\n", 0)
}

func TestAttachWorksThroughAPrefixThatExpandsVariables(t *testing.T) {
	l := newLaptop(t)
	far := l.newFarBox()
	// `sudo -i` gives a login shell the words, with all but letters, digits and _-$ escaped.
	asSudo := far.Write(far.Bin+"/as-sudo", "#!/bin/sh\nfor word; do line=\"$line $(printf %s \"$word\" | sed 's/[^a-zA-Z0-9_$-]/\\\\&/g')\"; done\nexec sh -c \"exec $line\"\n")
	l.addByPrefix("build", far, asSudo)
	r := l.Serve().Zsh("printf 'Name: '; read -r name", onBuild)
	l.WaitForScreen(l.terminal(`"$0" attach `+r.ID), "Name:")
}

func TestAStartUpFileThatRunsAnotherShellIsNamed(t *testing.T) {
	l := newLaptop(t)
	l.Setenv("CUEMUX_HOST_TIMEOUT", "2")
	l.addByPrefix("build", l.newFarBox(), "sh", "-c", "cat >/dev/null; exit 127") // fish too reads all its input first
	contains(t, l.Serve().Fails("zsh", zshOnBuild("true")), "exec fish", "only in an interactive shell")
}

func TestAPathFromCshsLoginFileIsFound(t *testing.T) {
	l := newLaptop(t)
	far := l.newFarBox()
	far.Setenv("SHELL", rig.Need(t, "tcsh"))
	far.Write(far.Home+"/tools/mine", "#!/bin/sh\necho found\n")
	far.Write(far.Home+"/.cshrc", "echo welcome\n")
	far.Write(far.Home+"/.login", "setenv PATH ${HOME}/tools:${PATH}\n")
	l.addByPrefix("build", far)
	expect(t, l.Serve().Zsh("mine", onBuild), "found\n", 0)
}

func TestATaskKeepsTheForwardedAgentAcrossLinks(t *testing.T) {
	l := newLaptop(t)
	socket := l.Root + "/agent"
	far := l.sshHost("box", "ForwardAgent yes", "IdentityAgent "+socket)
	l.Setenv("SSH_AUTH_SOCK", socket)
	if out, err := l.Command("sh", "-c", `ssh-agent -a "$0" >/dev/null && ssh-add "$1"`, socket, far.sshd.Dir+"/plain").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Cleanup(func() { endAgent(socket) })
	c := l.Serve()
	r := c.Zsh("echo up; "+gate("go")+"; ssh-add -l", onBuild, running)
	far.cable.cut()
	c.Text("zsh_health", onBuild)
	far.Write("go", "")
	contains(t, c.Poll(r.ID).Output, "ED25519")
}

// endAgent ends the ssh-agent that the test started. It hides its environment, so the sandbox would miss it.
func endAgent(socket string) {
	all, _ := proc.List()
	for _, p := range all {
		if slices.Equal(proc.Args(p.PID), []string{"ssh-agent", "-a", socket}) {
			_ = p.Identity().Signal(syscall.SIGTERM)
		}
	}
}

func TestHostsThatAreAddedAtOnceAreAllKept(t *testing.T) {
	l := newLaptop(t)
	var adding sync.WaitGroup
	for n := range 8 {
		adding.Go(func() {
			if out, err := l.Command(l.Cuemux, "host", "add", fmt.Sprint("h", n), "h.invalid", "--no-connect").CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	adding.Wait()
	if listed := l.cuemux(0, "host", "list"); strings.Count(listed, "h.invalid") != 8 {
		t.Errorf("got %s", listed)
	}
}
