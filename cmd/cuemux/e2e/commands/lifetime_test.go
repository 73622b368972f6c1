package commands

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAChildLeftBehindLivesIsListedAndCanBeKilled(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		for _, pty := range []bool{false, true} {
			r := c.Zsh("(while sleep 0.2; do echo tick; done) & echo started $!", rig.Args{"pty": pty})
			contains(t, r.State+r.Fields["exit"]+r.Output+r.Notes, "COMPLETED0started", "still running")
			child := identities(t, r.Output)
			contains(t, c.Poll(r.ID, rig.Args{"wait_for": "tick"}).Output, "tick")
			if task := c.Tasks(nil)[r.ID]; len(task.Children) == 0 {
				t.Errorf("listed as %+v", task)
			}
			c.Text("zsh_kill", rig.Args{"task_id": r.ID})
			if err := allGone(child); err != nil {
				t.Error(err)
			}
			if c.Poll(r.ID); len(c.Tasks(nil)) != 0 {
				t.Errorf("still listed: %v", c.Tasks(nil))
			}
		}
	})
}

func TestKillEndsTheWholeTreeAndNothingElse(t *testing.T) {
	rig.Need(t, "perl")
	for _, evidence := range []string{"full", "reduced"} { // reduced adopts no orphans, as on macOS
		t.Run(evidence, func(t *testing.T) {
			rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
				box.Setenv("CUEMUX_EVIDENCE", evidence)
				box.Write("tree", `#!/bin/sh
(perl -MPOSIX -e 'setsid; $|=1; print "$$\n"; exec "sleep", 600' &)
nohup sh -c 'echo $$; exec sleep 600' &
(trap '' TERM HUP; sh -c 'echo $$; exec sleep 600') &
echo $$; wait`)
				c := box.Serve()
				bystander := c.Zsh("echo $$; sleep 600", rig.Args{"wait_for": `\d\n`})
				r := c.Zsh("./tree", rig.Args{"wait_for": `(\d+\n){4}`})
				tree := identities(t, r.Output)
				contains(t, c.Text("zsh_kill", rig.Args{"task_id": r.ID}), `"success":true`)
				if err := allGone(tree); err != nil || len(tree) != 4 {
					t.Errorf("of %d processes: %v", len(tree), err)
				}
				if state := c.Poll(r.ID).State; state != "KILLED" || allGone(identities(t, bystander.Output)) == nil {
					t.Errorf("state %s, or the other task was hit", state)
				}
				contains(t, c.Fails("zsh_kill", rig.Args{"task_id": r.ID}), `"success":false`, "not running")
			})
		})
	}
}

func TestKillEndsAProcessThatOutlivesItsMainThread(t *testing.T) {
	rig.Need(t, "python3")
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		box.Write("headless.py", `import ctypes, os, signal, threading, time
libc, main = ctypes.CDLL(None), ctypes.c_void_p(threading.get_ident())
def go_on():
    libc.pthread_join(main, None)
    print(os.getpid(), flush=True)
    time.sleep(600)
signal.signal(signal.SIGHUP, signal.SIG_IGN)
threading.Thread(target=go_on).start()
libc.pthread_exit(None)`)
		c := box.Serve()
		r := c.Zsh("python3 headless.py & wait", rig.Args{"wait_for": `\d\n`})
		python := identities(t, r.Output)
		if allGone(python) == nil {
			t.Error("it is taken for dead while a thread runs")
		}
		contains(t, c.Text("zsh_kill", rig.Args{"task_id": r.ID}), `"success":true`)
		if err := allGone(python); err != nil {
			t.Error(err)
		}
	})
}

func TestTheDeadlineHoldsWithNobodyPolling(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		box.Setenv("NEVERHANG_TIMEOUT_DEFAULT", "1s")
		box.Setenv("NEVERHANG_TIMEOUT_MAX", "2m")
		c := box.Serve()
		// The pid goes to a file, since the reply may be a numbered excerpt. A poll before the end would move the deadline.
		r := c.Zsh("echo $$ >pid; while :; do echo more; done", rig.Args{"wait_for": "more", "yield_after": nil})
		pid, _ := os.ReadFile(box.Work + "/pid")
		shell := unlessGone(string(pid))
		rig.Eventually(t, func() error { return allGone(shell) })
		if r = c.Poll(r.ID); r.State != "TIMEOUT" || !strings.Contains(r.Notes, "timeout of 1s") {
			t.Errorf("got %s %s", r.State, r.Notes)
		}
		contains(t, c.Zsh("true", rig.Args{"timeout": 9999}).Notes, "lowered to 120s")
		expect(t, c.Zsh("sleep 1.2; echo done", rig.Args{"background": true}), "done\n", 0)
	})
}

func TestTasksOutliveAKilledServer(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		ends := c.Zsh("echo seen $$; "+gate("one")+"; echo unseen; exit 5", rig.Args{"wait_for": `seen \d+\n`})
		lives := c.Zsh(gate("two")+"; echo later", rig.Args{"yield_after": 0})
		hangs := c.Zsh("echo $$; sleep 600", rig.Args{"wait_for": `\d\n`, "timeout": 3})
		shells := append(identities(t, ends.Output), unlessGone(hangs.Output)...)
		c.Kill()
		open(box, "one")
		rig.Eventually(t, func() error { return allGone(shells) })

		c = box.Serve()
		if tasks := c.Tasks(nil); len(tasks) != 3 || tasks[lives.ID].Status != "running" {
			t.Errorf("found %+v", tasks)
		}
		expect(t, c.Poll(ends.ID), "unseen\n", 5)
		if state := c.Poll(hangs.ID).State; state != "TIMEOUT" {
			t.Errorf("got %s", state)
		}
		open(box, "two")
		expect(t, c.Poll(lives.ID), "later\n", 0)
		if tasks, all := c.Tasks(nil), c.Tasks(rig.Args{"all": "true"}); len(tasks) != 0 || len(all) != 3 {
			t.Errorf("listed %v, and of all %v", tasks, all)
		}
	})
}

func TestAYieldedTasksEndIsNotedOnce(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		id := c.Zsh(gate("go")+"; exit 2", rig.Args{"yield_after": 0}).ID
		open(box, "go")
		rig.Eventually(t, func() error {
			if task := c.Tasks(nil)[id]; task.ExitCode == nil {
				return fmt.Errorf("still %+v", task)
			}
			return nil
		})
		contains(t, c.Zsh("true").Notes, id, "exit 2")
		if notes := c.Zsh("true").Notes; notes != "" {
			t.Errorf("noted again: %s", notes)
		}
	})
}

func TestACancelledWaitSendsProgressAndUsesUpNothing(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		id := c.Zsh(gate("one")+"; echo early; touch printed; "+gate("two")+"; echo late", rig.Args{"yield_after": 0}).ID
		open(box, "one")
		waitForFile(t, box, "printed")
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			if progress := <-c.Notifications; progress.Method == "notifications/progress" {
				cancel()
			}
		}()
		if _, err := c.Call(ctx, "zsh_poll", rig.Args{"task_id": id, "wait": 60, "_meta": rig.Args{"progressToken": "p"}}); err == nil {
			t.Fatal("the wait ended without progress")
		}
		c.Text("iterm_ping", nil) // the cancellation has been read before this
		open(box, "two")
		expect(t, c.Poll(id), "early\nlate\n", 0)
	})
}

func TestTheLimitOfLiveTasks(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_MAX_TASKS", "2")
	c, other := box.Serve(), box.Serve()
	first := c.Zsh("sleep 600", rig.Args{"yield_after": 0})
	other.Zsh("sleep 600", rig.Args{"yield_after": 0})
	contains(t, c.Fails("zsh", rig.Args{"command": "true"}), "limit of 2 live tasks")
	other.Text("zsh_kill", rig.Args{"task_id": first.ID})
	expect(t, other.Zsh("true"), "", 0)
}

func TestBadInputNamesItsCause(t *testing.T) {
	t.Parallel()
	c := rig.New(t).Serve()
	for _, bad := range []struct {
		tool string
		args rig.Args
		want []string
	}{
		{"zsh", rig.Args{"command": " "}, []string{"empty", "[ERROR task_id="}},
		{"zsh", rig.Args{}, []string{"command is missing"}},
		{"zsh", rig.Args{"command": "a\x00b"}, []string{"NUL"}},
		{"zsh", rig.Args{"command": strings.Repeat("x", 9<<20)}, []string{"8 MB"}},
		{"zsh", rig.Args{"command": "true", "cwd": "nowhere"}, []string{"cwd", "nowhere does not exist"}},
		{"zsh", rig.Args{"command": "true", "wait_for": "("}, []string{"wait_for", "missing closing )"}},
		{"zsh", rig.Args{"command": "true", "timeout": -1}, []string{"timeout", "negative"}},
		{"zsh", rig.Args{"command": "true", "yield_after": "soon"}, []string{"yield_after", "not a time"}},
		{"zsh", rig.Args{"command": "true", "env": []string{"A"}}, []string{"NAME=value"}},
		{"zsh", rig.Args{"command": "true", "env": []string{"A=" + strings.Repeat("x", 2<<20)}}, []string{"environment", "limit"}},
		{"zsh_poll", rig.Args{"task_id": "../../x"}, []string{"unknown task", "zsh_tasks"}},
		{"zsh_send", rig.Args{"task_id": "deadbeef", "input": "x"}, []string{`"success":false`, "unknown task"}},
		{"zsh_read", rig.Args{"task_id": "deadbeef", "grep": "["}, []string{"grep", "missing closing ]"}},
		{"zsh_read", rig.Args{"task_id": "deadbeef", "lines": 0}, []string{"lines", "1 or more"}},
	} {
		contains(t, c.Fails(bad.tool, bad.args), bad.want...)
	}
	expect(t, c.Zsh("echo fine", rig.Args{"timeout": "7", "pty": "false", "cwd": nil}), "fine\n", 0)
}
