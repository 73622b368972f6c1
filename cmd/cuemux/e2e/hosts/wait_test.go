package hosts

import (
	"context"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// fleet is a server with one gated task here, and one on each of the hosts a and b.
type fleet struct {
	*rig.Client
	boxes map[string]*rig.Box
	ids   map[string]string
	all   []string
}

func newFleet(t *testing.T) fleet {
	l := newLaptop(t)
	f := fleet{boxes: map[string]*rig.Box{"": l.Box, "a": l.prefixHost("a"), "b": l.prefixHost("b")}, ids: map[string]string{}}
	f.Client = l.Serve()
	for _, host := range []string{"", "a", "b"} {
		command := "echo started; " + gate("more") + "; echo more" + host + "; echo x > wrote; " + gate("go") + "; echo end" + host
		f.ids[host] = f.Zsh(command, running, rig.Args{"host": host}).ID
		f.all = append(f.all, f.ids[host])
		f.boxes[host].Write("more", "")
		awaitMark(t, f.boxes[host], "wrote")
	}
	return f
}

func TestOnePollWaitsOnAllMachines(t *testing.T) {
	f := newFleet(t)
	poll := func(more rig.Args) func() string {
		more["task_ids"] = f.all
		return inBackground(t, f.Client, "zsh_poll", more)
	}
	text := poll(rig.Args{"wait": 0})()
	if strings.Count(text, "[RUNNING") != 3 || strings.Contains(text, "more") {
		t.Errorf("with nothing due: %s", text)
	}

	reply := poll(rig.Args{"wait": 60})
	f.boxes["a"].Write("go", "")
	text = reply()
	contains(t, text, "[RUNNING task_id="+f.ids[""]+" ", "[RUNNING task_id="+f.ids["b"])
	if !strings.HasPrefix(text, "morea\nenda\n[COMPLETED task_id="+f.ids["a"]) || strings.Count("\n"+text, "\nmore") != 1 {
		t.Errorf("after the first end: %s", text)
	}

	// The end that was reported must not end the next wait.
	reply = poll(rig.Args{"wait": 60})
	f.Zsh("true", rig.Args{"host": "a"})
	f.boxes[""].Write("go", "")
	contains(t, reply(), "more\nend\n[COMPLETED task_id="+f.ids[""]+" ", "[RUNNING task_id="+f.ids["b"])

	reply = poll(rig.Args{"wait": 60, "all": true})
	f.boxes["b"].Write("go", "")
	if text = reply(); strings.Count(text, "[COMPLETED") != 3 || !strings.Contains(text, "moreb\nendb\n") {
		t.Errorf("after all ends: %s", text)
	}
	contains(t, f.Fails("zsh_poll", rig.Args{"task_ids": []string{f.ids[""], "ffffffff@a"}, "wait": 60}), "unknown task")
}

func TestACancelledWaitOnAllLosesNoOutput(t *testing.T) {
	f := newFleet(t)
	f.boxes["a"].Write("go", "")
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = f.Call(ctx, "zsh_poll", rig.Args{"task_ids": f.all, "all": true, "wait": 60}) }()
	rig.Eventually(t, func() error { return isListed(f.Client, "a", f.ids["a"], false) })
	cancel()
	var texts string
	rig.Eventually(t, func() error {
		texts += inBackground(t, f.Client, "zsh_poll", rig.Args{"task_id": f.ids["a"], "wait": 0})()
		return holds(texts, "morea\nenda\n")
	})
}

func TestTabsWaitMixesMachines(t *testing.T) {
	f := newFleet(t)
	type waited struct {
		TimedOut bool
		Tabs     []struct {
			Target string
			Done   bool
		}
	}
	wait := func(args rig.Args) (done []string, timedOut bool) {
		args["targets"] = f.all
		got := rig.Decode[waited](t, f.Text("tabs_wait", args))
		if len(got.Tabs) != 3 || !strings.HasSuffix(got.Tabs[1].Target, "@a") || !strings.HasSuffix(got.Tabs[2].Target, "@b") {
			t.Fatalf("got %+v", got)
		}
		for _, tab := range got.Tabs {
			if tab.Done {
				done = append(done, tab.Target)
			}
		}
		return done, got.TimedOut
	}
	f.boxes["b"].Write("go", "")
	if done, timedOut := wait(rig.Args{"until": "exited", "timeout": 60}); timedOut || len(done) != 1 || !strings.HasSuffix(done[0], "@b") {
		t.Errorf("any: done %v, timed out %v", done, timedOut)
	}
	if done, timedOut := wait(rig.Args{"until": "exited", "timeout": 0.2, "all": true}); !timedOut || len(done) != 1 {
		t.Errorf("all, too early: done %v, timed out %v", done, timedOut)
	}
	f.boxes["a"].Write("go", "")
	f.boxes[""].Write("go", "")
	if done, timedOut := wait(rig.Args{"until": "exited", "timeout": 60, "all": true}); timedOut || len(done) != 3 {
		t.Errorf("all: done %v, timed out %v", done, timedOut)
	}
}

func TestADeadHostDelaysNoOther(t *testing.T) {
	l := newLaptop(t)
	dead, alive := l.sshHost("box"), l.prefixHost("alive")
	c := l.Serve()
	stuck := c.Zsh("echo one; "+gate("go")+"; echo two", onBuild, running)
	fine := c.Zsh("echo one; "+gate("go")+"; echo two", rig.Args{"host": "alive"}, running)
	dead.cable.loseRequests()
	pending := inBackground(t, c, "zsh", zshOnBuild("echo late"))
	dead.cable.awaitLoss()

	expect(t, c.Zsh("echo hi", rig.Args{"host": "alive"}), "hi\n", 0)
	expect(t, c.Zsh("echo hi"), "hi\n", 0)
	alive.Write("go", "")
	contains(t, c.Text("zsh_poll", rig.Args{"task_ids": []string{stuck.ID, fine.ID}, "wait": 60}),
		"two\n[COMPLETED task_id="+fine.ID, "[UNKNOWN task_id="+stuck.ID, "host build has not answered")

	dead.cable.cut()
	contains(t, pending(), "late\n[COMPLETED")
	dead.Write("go", "")
	expect(t, c.Poll(stuck.ID), "two\n", 0)
}
