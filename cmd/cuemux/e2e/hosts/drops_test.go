package hosts

import (
	"context"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

// connected returns a server with a warm link, whose heartbeats are too rare to
// be mistaken for a lost message.
func connected(t *testing.T) (sshHost, *rig.Client) {
	l := newLaptop(t)
	far := l.sshHost("box")
	c := l.Serve()
	c.Text("zsh_health", onBuild)
	return far, c
}

func zshOnBuild(command string) rig.Args {
	return rig.Args{"host": "build", "command": command, "yield_after": 60}
}

func ranOnce(t *testing.T, far sshHost, file string) {
	t.Helper()
	if got := read(far.Box, file); got != "x\n" {
		t.Errorf("%s holds %q, want one line", file, got)
	}
}

func TestACallSurvivesALinkThatDropsAtAnyStep(t *testing.T) {
	far, c := connected(t)

	far.cable.loseRequests()
	reply := inBackground(t, c, "zsh", zshOnBuild("echo x >> request; echo out; exit 3"))
	far.cable.awaitLoss()
	far.cable.cut()
	expect(t, mcpclient.ParseReply(reply()), "out\n", 3)
	ranOnce(t, far, "request")

	reply = inBackground(t, c, "zsh", zshOnBuild("echo before; echo x >> middle; "+gate("go")+"; echo after; exit 4"))
	awaitMark(t, far.Box, "middle")
	far.cable.cut()
	awaitLinks(t, far, 3)
	far.Write("go", "")
	expect(t, mcpclient.ParseReply(reply()), "before\nafter\n", 4)
	ranOnce(t, far, "middle")

	reply = inBackground(t, c, "zsh", zshOnBuild("echo x >> reply; "+gate("end")+"; echo out; exit 5"))
	awaitMark(t, far.Box, "reply")
	far.cable.forgetLosses()
	far.cable.loseReplies()
	far.Write("end", "")
	far.cable.awaitLoss()
	far.cable.cut()
	expect(t, mcpclient.ParseReply(reply()), "out\n", 5)
	ranOnce(t, far, "reply")
}

func TestInputIsTypedOnceWhenItsReplyIsLost(t *testing.T) {
	far, c := connected(t)
	r := c.Zsh(`echo ready; while read line; do echo $line >> typed; echo "got $line"; done`, onBuild, running)
	far.cable.loseReplies()
	reply := inBackground(t, c, "zsh_send", rig.Args{"task_id": r.ID, "input": "x", "wait": 1})
	awaitMark(t, far.Box, "typed")
	far.cable.cut()
	contains(t, reply(), `"success":true`, "got x")
	ranOnce(t, far, "typed")
}

// loseForGood makes a call whose request or reply is lost, with the host out of
// reach until the call has failed.
func loseForGood(t *testing.T, far sshHost, c *rig.Client, lose func(), tool string, args rig.Args) string {
	c.Text("zsh_health", onBuild)
	far.cable.forgetLosses()
	lose()
	reply := inBackground(t, c, tool, args)
	far.cable.awaitLoss()
	far.cable.unplugged.Store(true)
	defer far.cable.unplugged.Store(false)
	far.cable.cut()
	return reply()
}

func TestAfterAnOutageTheNextCallTellsWhatHappened(t *testing.T) {
	far, c := connected(t)

	unknown := mcpclient.ParseReply(loseForGood(t, far, c, far.cable.loseReplies, "zsh", zshOnBuild("echo x >> polled; echo out; exit 3")))
	if unknown.State != "UNKNOWN" {
		t.Fatalf("got %+v", unknown)
	}
	r := c.Poll(unknown.ID)
	expect(t, r, "out\n", 3)
	contains(t, r.Notes, "did arrive and was carried out")
	ranOnce(t, far, "polled")

	again := zshOnBuild("echo x >> repeated; echo out")
	unknown = mcpclient.ParseReply(loseForGood(t, far, c, far.cable.loseReplies, "zsh", again))
	r = mcpclient.ParseReply(c.Text("zsh", again))
	if expect(t, r, "out\n", 0); r.ID != unknown.ID {
		t.Errorf("the repeat is task %s, not %s", r.ID, unknown.ID)
	}
	contains(t, r.Notes, "was not carried out again")
	ranOnce(t, far, "repeated")

	unknown = mcpclient.ParseReply(loseForGood(t, far, c, far.cable.loseRequests, "zsh", zshOnBuild("echo x >> never")))
	contains(t, c.Fails("zsh_poll", rig.Args{"task_id": unknown.ID}), "never arrived", "safe to repeat")
	if read(far.Box, "never") != "" {
		t.Error("the lost command ran")
	}
}

func TestOutputInALostPollComesWithTheNext(t *testing.T) {
	far, c := connected(t)
	r := c.Zsh("echo one; "+gate("go")+"; echo two; read", onBuild, running)
	far.Write("go", "")
	lost := loseForGood(t, far, c, far.cable.loseReplies, "zsh_poll", rig.Args{"task_id": r.ID, "wait_for": "two"})
	contains(t, lost, "[UNKNOWN task_id="+r.ID)
	if got := c.Poll(r.ID, rig.Args{"wait": 0}).Output; got != "two\n" {
		t.Errorf("got %q", got)
	}

	lost = loseForGood(t, far, c, far.cable.loseRequests, "zsh_send", rig.Args{"task_id": r.ID, "input": "x"})
	if contains(t, lost, `"state":"unknown"`); strings.Contains(lost, `"success"`) {
		t.Errorf("the reply claims to know: %s", lost)
	}
}

func TestACancelledCallLosesNoOutput(t *testing.T) {
	far, c := connected(t)
	r := c.Zsh("echo one; "+gate("go")+"; echo two", onBuild, running)
	far.cable.loseReplies()
	far.Write("go", "")
	ctx, cancel := context.WithCancel(t.Context())
	go func() { far.cable.awaitLoss(); cancel() }()
	if _, err := c.Call(ctx, "zsh_poll", rig.Args{"task_id": r.ID, "wait": 60}); err == nil {
		t.Fatal("the poll was answered")
	}
	c.Text("iterm_ping", nil) // the server has now read the cancellation
	far.cable.cut()
	expect(t, c.Poll(r.ID), "two\n", 0)
}

func TestAKilledFarSideRunsNothingTwice(t *testing.T) {
	far, c := connected(t)
	reply := inBackground(t, c, "zsh", zshOnBuild("echo before; echo x >> ran; "+gate("go")+"; exit 3"))
	awaitMark(t, far.Box, "ran")
	for _, link := range linkProcesses(far.Box) {
		_ = link.Signal(syscall.SIGKILL)
	}
	awaitLinks(t, far, 2)
	far.Write("go", "")
	expect(t, mcpclient.ParseReply(reply()), "before\n", 3)
	ranOnce(t, far, "ran")
}

func TestASilentLinkIsReplacedAndItsFarSideStopped(t *testing.T) {
	l := newLaptop(t)
	l.Setenv("CUEMUX_HOST_TIMEOUT", "4")
	far := l.sshHost("box")
	c := l.Serve()
	r := c.Zsh("echo one; "+gate("go")+"; echo two", onBuild, running)
	old := linkProcesses(far.Box)
	far.cable.loseReplies()
	far.cable.loseRequests()
	far.Write("go", "")
	expect(t, c.Poll(r.ID), "two\n", 0)
	rig.Eventually(t, func() error { return allGone(old) })
}
