package faults

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
)

func TestAKilledRunnersTaskEndsAsAnError(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		watched, alone := startVictim(t, box, c), startVictim(t, box, c)
		signal(t, watched.runner, syscall.SIGKILL)
		watched.ended(t, c, "ERROR", "exit status is unknown")
		nextCommandWorks(t, c)

		c.Kill()
		signal(t, alone.runner, syscall.SIGKILL)
		c = box.Serve()
		alone.ended(t, c, "ERROR", "exit status is unknown")
		nextCommandWorks(t, c)
	})
}

func TestAKilledRunnerLeavesNoChildOfItsTask(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		for _, serverDies := range []bool{false, true} {
			c := box.Serve()
			r := c.Zsh(`perl -e '$SIG{HUP} = "IGNORE"; open F, ">", $$; sleep 600' & until [ -e $! ]; do sleep 0.02; done; echo $! $PPID`)
			child, runner := twoProcesses(t, r.Output)
			if serverDies {
				c.Kill()
				c = box.Serve()
			}
			signal(t, runner, syscall.SIGKILL)
			awaitDeath(t, runner)
			check(t, c.Poll(r.ID, rig.Args{"full_output": true}), "COMPLETED 0", r.Output)
			awaitDeath(t, child)
		}
	})
}

func spareBeside(t *testing.T, box *rig.Box, v victim) (spare proc.Identity) {
	t.Helper()
	until(t, "a spare is ready", func() bool {
		others := slices.DeleteFunc(box.Runners(), func(id proc.Identity) bool { return id.PID == v.runner.PID })
		if len(others) != 1 {
			return false
		}
		spare = others[0]
		args := proc.Args(spare.PID) // a shell that is being started has its runner's
		if p, _ := proc.Get(spare.PID); len(args) < 3 || p.Parent == v.runner.PID {
			return false
		}
		_, err := os.Lstat(args[2] + "/socket")
		return err == nil
	})
	return spare
}

func TestAKilledSpareCostsNoCommand(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		v := startVictim(t, box, c)
		signal(t, spareBeside(t, box, v), syscall.SIGKILL)
		nextCommandWorks(t, c)
		v.finishes(t, c)
	})
}

func TestAStoppedSpareNeverRunsACommandTwice(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	spare := spareBeside(t, box, startVictim(t, box, c))
	rig.Freeze(t, spare)
	check(t, c.Zsh("echo once >> ran"), "COMPLETED 0", "")
	_ = spare.Signal(syscall.SIGCONT)
	awaitDeath(t, spare)
	check(t, c.Zsh("cat ran"), "COMPLETED 0", "once\n")
}

func TestAStoppedRunnersTaskCanBeListedAndKilled(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	v := startVictim(t, box, c)
	rig.Freeze(t, v.runner)
	other := box.Serve()
	if status := other.Tasks(nil)[v.id].Status; status != "running" {
		t.Errorf("listed as %q", status)
	}
	other.Text("zsh_kill", rig.Args{"task_id": v.id})
	v.ended(t, c, "KILLED", "")
}

// A dev server's runner lives for weeks, and every list of tasks calls on it.
func TestARunnerForgetsClientsThatHaveGone(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "pty") // in tmux, the dashboard would come and stay
	v := startVictim(t, box, box.Serve())
	before := rig.Descriptors(t, v.runner.PID)
	for range 8 {
		c := box.Serve()
		c.Tasks(nil)
		c.Poll(v.id, rig.Args{"wait": 0.02})
		c.Close()
	}
	rig.Eventually(t, func() error {
		if now := rig.Descriptors(t, v.runner.PID); now > before {
			return fmt.Errorf("the runner has %d descriptors, and had %d", now, before)
		}
		return nil
	})
}

func TestAServerOutOfDescriptorsDeclaresNoTaskDead(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	v := startVictim(t, box, c)
	starved := box.Connect(box.Command("sh", "-c", `ulimit -n 24; exec "$0" serve`, box.Cuemux))
	starved.Poll(v.id, rig.Args{"wait": 0})
	const waits = 40
	replies := make(chan string, waits)
	for range waits {
		go func() {
			result, _ := starved.Call(t.Context(), "zsh_poll", rig.Args{"task_id": v.id, "wait": 600})
			replies <- result.Text
		}()
	}
	mentions(t, <-replies, "too many open files")
	starved.Kill()
	v.finishes(t, c)
}
