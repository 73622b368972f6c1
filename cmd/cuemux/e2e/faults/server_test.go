package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/store"
)

// Each command notes in a file that it ran, which is the truth to compare with.
func numbered(n int) string {
	return fmt.Sprintf("echo %d >> ran; echo out %d; exit %d", n, n, n%100)
}

// ranOnceOrNever checks that the tasks are exactly the numbered commands that
// ran, each with its own output and status, and returns how many those are.
func ranOnceOrNever(t *testing.T, box *rig.Box, c *rig.Client) int {
	t.Helper()
	var ran []string
	var tasks []store.Task
	rig.Eventually(t, func() error {
		tasks = store.Home(box.State).Find("")
		noted, _ := os.ReadFile(box.Work + "/ran")
		if ran = strings.Fields(string(noted)); len(ran) != len(tasks) || listedLive(box) > 0 {
			return fmt.Errorf("these ran: %v; the tasks are %+v", ran, tasks)
		}
		return nil
	})
	seen := map[int]bool{}
	for _, task := range tasks {
		r := c.Poll(task.ID, rig.Args{"full_output": true})
		var n int
		if _, err := fmt.Sscanf(r.Output, "out %d", &n); err != nil || seen[n] {
			t.Errorf("lost or doubled: %+v", r)
		}
		seen[n] = true
		check(t, r, fmt.Sprint("COMPLETED ", n%100), fmt.Sprintf("out %d\n", n))
	}
	return len(ran)
}

func TestAServerKilledAtAnyMomentLosesNoTask(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		const rounds, callers = 12, 3
		random := rand.New(rand.NewPCG(8, 1))
		for round := range rounds {
			c := box.Serve()
			if round%2 == 1 { // with a spare, and the session made
				c.Zsh(numbered(round))
			}
			var calls sync.WaitGroup
			for caller := range callers {
				calls.Go(func() {
					var err error
					for n := (round*callers + caller + 1) * 1000; err == nil; n++ {
						_, err = c.Call(t.Context(), "zsh", rig.Args{"command": numbered(n)})
					}
				})
			}
			time.Sleep(time.Duration(random.IntN(60_000)) * time.Microsecond)
			c.Kill()
			calls.Wait()
		}
		until(t, "the runners have ended", func() bool { return len(box.Runners()) == 0 })
		c := box.Serve()
		ran := ranOnceOrNever(t, box, c)
		mentions(t, c.Text("zsh_health", nil), fmt.Sprintf(`"total_observations":%d,`, ran))
		nextCommandWorks(t, c)
	})
}

func TestACallCancelledAtAnyMomentRunsOnceOrNever(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		random := rand.New(rand.NewPCG(8, 2))
		c := box.Serve()
		c.Zsh(numbered(0))
		for n := 1; n <= 40; n++ {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(15_000))*time.Microsecond)
			_, _ = c.Call(ctx, "zsh", rig.Args{"command": numbered(n)})
			cancel()
		}
		c.Zsh(numbered(41))
		c.Close()
		until(t, "the runners have ended", func() bool { return len(box.Runners()) == 0 })
		ranOnceOrNever(t, box, box.Serve())
	})
}

func TestEachClientsWayOfStoppingTheServer(t *testing.T) {
	toGroup := func(sig syscall.Signal) func(*rig.Client) {
		return func(c *rig.Client) { _ = syscall.Kill(-c.Cmd.Process.Pid, sig) }
	}
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		for way, stop := range map[string]func(*rig.Client){
			"Claude Code": func(c *rig.Client) {
				_ = c.Cmd.Process.Signal(syscall.SIGINT)
				_ = c.Cmd.Process.Signal(syscall.SIGTERM)
			},
			"Codex":                   toGroup(syscall.SIGTERM),
			"Gemini CLI":              func(c *rig.Client) { c.Stdin.Close() },
			"the agent's pane closed": toGroup(syscall.SIGHUP),
			"out of patience":         toGroup(syscall.SIGKILL),
		} {
			server := box.Command(box.Cuemux, "serve")
			server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			c := box.Connect(server)
			v := startVictim(t, box, c)
			go func() { _, _ = c.Call(t.Context(), "zsh_poll", rig.Args{"task_id": v.id, "wait": 600}) }()
			c.Text("zsh_tasks", nil)
			id := identify(t, server.Process.Pid)
			stop(c)
			until(t, "the server has ended: "+way, func() bool { return !id.Alive() })
			until(t, "only the task's runner is left", func() bool { return len(box.Runners()) == 1 })
			v.finishes(t, box.Serve())
		}
	})
}

// Ctrl-Z on an agent stops its server too.
func TestAStoppedServerHoldsUpNoTask(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c, other := box.Serve(), box.Serve()
		v := startVictim(t, box, c)
		server := identify(t, c.Cmd.Process.Pid)
		rig.Freeze(t, server)
		v.finishes(t, other)
		signal(t, server, syscall.SIGCONT)
		check(t, c.Poll(v.id), "COMPLETED 7", "")
		nextCommandWorks(t, c)
	})
}

func TestTheBinaryReplacedOrRemovedWhileTasksRun(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		installed := box.Bin + "/cuemux"
		install := func() { // by cp: a file that this process has open for writing may not be run
			must(t, box.Command("cp", box.Cuemux, installed+".new").Run())
			must(t, os.Rename(installed+".new", installed))
		}
		install()
		old := box.Connect(box.Command(installed, "serve"))
		first, second := startVictim(t, box, old), startVictim(t, box, old)
		install()
		third := startVictim(t, box, old)
		fourth := startVictim(t, box, old) // its runner started after the upgrade
		upgraded := box.Connect(box.Command(installed, "serve"))
		first.finishes(t, upgraded)
		fourth.finishes(t, upgraded)
		must(t, os.Remove(installed))
		second.finishes(t, old)
		third.finishes(t, old)
		nextCommandWorks(t, old)
	})
}
