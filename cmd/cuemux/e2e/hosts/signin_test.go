package hosts

import (
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// signInTask returns the task in which ssh asks this question.
func signInTask(t *testing.T, c *rig.Client, question string) string {
	t.Helper()
	text := c.Fails("zsh", zshOnBuild("echo x >> ran"))
	contains(t, text, "needs the person, so nothing was done", question)
	found := regexp.MustCompile(`cuemux attach ([0-9a-f]{8})`).FindStringSubmatch(text)
	if found == nil {
		t.FailNow()
	}
	return found[1]
}

func TestAPassphraseIsAskedOnceInAPane(t *testing.T) {
	l := newLaptop(t)
	far := l.sshHost("locked")
	c := l.Serve()
	task := signInTask(t, c, "Enter passphrase")
	if again := signInTask(t, l.Serve(), "Enter passphrase"); again != task {
		t.Errorf("a second server asks in %s, not in %s", again, task)
	}
	contains(t, l.cuemux(0, "ls"), "cuemux host connect build")

	pane := c.Tasks(nil)[task].Pane
	l.Tmux("send-keys", "-t", pane, far.sshd.Passphrase, "Enter")
	if r := c.Poll(task); r.State != "COMPLETED" || strings.Contains(r.Output, far.sshd.Passphrase) {
		t.Errorf("got %+v", r)
	}
	expect(t, c.Zsh("echo x >> ran", onBuild), "", 0)
	ranOnce(t, far, "ran")
	before := far.cable.count()
	expect(t, l.Serve().Zsh("echo hi", onBuild), "hi\n", 0)
	if far.cable.count() != before {
		t.Error("a new server did not use the sign-in")
	}
}

func TestOnlyThePersonAcceptsAHostKey(t *testing.T) {
	l := newLaptop(t)
	far := l.sshHost("stranger")
	c := l.Serve()
	task := signInTask(t, c, "continue connecting")
	contains(t, c.Fails("zsh_send", rig.Args{"task_id": task, "input": "yes"}), "person")
	if known := read(far.Box, far.sshd.Dir+"/no_known_hosts"); known != "" {
		t.Fatalf("the key was accepted: %s", known)
	}
	l.cuemux(0, "send", task, "yes")
	c.Poll(task)
	expect(t, c.Zsh("echo hi", onBuild), "hi\n", 0)
}

func TestAPersonSignsInFromTheirTerminal(t *testing.T) {
	l := newLaptop(t)
	far := l.sshHost("locked")
	pane := l.terminal(`"$0" host connect build`)
	l.WaitForScreen(pane, "Enter passphrase")
	l.Tmux("send-keys", "-t", pane, far.sshd.Passphrase, "Enter")
	contains(t, l.WaitForScreen(pane, "[exit 0]"), "build is ready", far.Work)
	expect(t, l.Serve().Zsh("echo hi", onBuild), "hi\n", 0)
}

func TestThePersonsOwnMasterAndJumpHostAreUsed(t *testing.T) {
	l := newLaptop(t)
	far := l.sshHost("inner",
		"Host inner", "  ProxyJump box", "  ControlMaster auto", "  ControlPersist yes", "  ControlPath "+l.Root+"/master",
		"  RemoteCommand tmux attach", "  RequestTTY force", "  IdentityFile "+l.Root+"/key")
	l.Write(l.Root+"/key", read(far.Box, far.sshd.Dir+"/plain"))
	setUp := l.Command("sh", "-c", "chmod 600 ../key && ssh -o RemoteCommand=none -fN inner </dev/null >/dev/null 2>&1 && rm ../key")
	if err := setUp.Run(); err != nil {
		t.Fatal(err)
	}
	before := far.cable.count()
	expect(t, l.Serve().Zsh("echo hi", onBuild), "hi\n", 0)
	if after := far.cable.count(); before != 2 || after != before {
		t.Errorf("%d connections before, and %d after", before, after)
	}
}

func TestASignInIsNotUsedOnceTheAliasLeadsElsewhere(t *testing.T) {
	l := newLaptop(t)
	first := l.sshHost("locked")
	pane := l.terminal(`"$0" host connect build`)
	l.WaitForScreen(pane, "Enter passphrase")
	l.Tmux("send-keys", "-t", pane, first.sshd.Passphrase, "Enter")
	l.WaitForScreen(pane, "[exit 0]")

	l.settings = ""
	l.sshHost("locked") // another server, under the same name
	signInTask(t, l.Serve(), "Enter passphrase")
}

func TestAJumpHostsRefusalBringsASignInBesideThePersonsControlPersist(t *testing.T) {
	l := newLaptop(t)
	l.sshHost("box", "Host box", "  ProxyJump locked", "Host *", "  ControlPersist yes", "  ControlPath "+l.Root+"/master-%n")
	signInTask(t, l.Serve(), "Enter passphrase")
}
