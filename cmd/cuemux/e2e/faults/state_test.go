package faults

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/store"
)

func TestADeletedStateFolderIsMadeAgain(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		polled, killed, unwatched := startVictim(t, box, c), startVictim(t, box, c), startVictim(t, box, c)
		rig.Eventually(t, func() error { return os.RemoveAll(box.State) })
		check(t, c.Poll(polled.id, rig.Args{"wait": 0}), "RUNNING", "")
		polled.finishes(t, c)
		c.Text("zsh_kill", rig.Args{"task_id": killed.id})
		killed.ended(t, c, "KILLED", "")
		nextCommandWorks(t, c)
		nextCommandWorks(t, c)

		c.Kill()
		unwatched.release()
		awaitDeath(t, unwatched.runner)
		check(t, box.Serve().Poll(unwatched.id), "COMPLETED 7", unwatched.said+"after\n")
	})
}

// A cleaner of /tmp takes sockets, and leaves the rest.
func TestADeletedSocketHidesNoChild(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	r := box.Serve().Zsh("sleep 600 & echo $! $PPID")
	child, _ := twoProcesses(t, r.Output)
	rig.Eventually(t, func() error { return os.RemoveAll(box.State + "/run") })
	box.Serve().Text("zsh_kill", rig.Args{"task_id": r.ID})
	awaitDeath(t, child)
}

// powerCut ends every process of the sandbox, and lets none see another go.
func powerCut(t *testing.T, box *rig.Box) {
	for _, sig := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		for _, p := range box.Processes() {
			_ = p.Identity().Signal(sig)
		}
	}
	until(t, "all have ended", func() bool {
		left := box.Processes()
		for _, p := range left {
			_ = p.Identity().Signal(syscall.SIGKILL)
		}
		return len(left) == 0
	})
	// A process counts as ended before its last thread has, and that holds its files.
	sockets, _ := filepath.Glob(box.State + "/run/*/socket")
	for _, socket := range sockets {
		until(t, "nobody listens", func() bool {
			conn, err := net.Dial("unix", socket)
			if err == nil {
				conn.Close()
			}
			return errors.Is(err, syscall.ECONNREFUSED)
		})
	}
}

func TestAfterARebootNoStrangerIsSignalled(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		rebooted, reused := startVictim(t, box, c), startVictim(t, box, c)
		powerCut(t, box)

		// The stranger gets the runners' pid. Any signal but SIGCONT would end it.
		stranger := box.Command("sleep", "600")
		must(t, stranger.Start())
		go func() { _ = stranger.Wait() }()
		id := identify(t, stranger.Process.Pid)
		for v, process := range map[victim]store.Process{
			rebooted: {PID: id.PID, Started: id.Started, Boot: "an earlier boot"},
			reused:   {PID: id.PID, Started: id.Started - 1, Boot: id.Boot},
		} {
			folder := store.Task{Home: store.Home(box.State), ID: v.id}
			record, err := folder.Record()
			must(t, err)
			record.Runner.Process = process
			must(t, folder.Create(record, record.Command))
			if v == reused { // a missing socket is what makes cuemux signal a runner
				must(t, os.Remove(record.Runner.Socket))
			}
		}

		c = box.Serve()
		for _, v := range []victim{rebooted, reused} {
			mentions(t, c.Fails("zsh_kill", rig.Args{"task_id": v.id}), "not running")
			v.ended(t, c, "ERROR", "machine restarted")
		}
		nextCommandWorks(t, c)
		if !id.Alive() || listedLive(box) > 0 {
			t.Errorf("the stranger lives: %v; tasks listed as live: %d", id.Alive(), listedLive(box))
		}
	})
}

func TestHalfWrittenFilesCostOnlyThemselves(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func([]byte) []byte{
		"empty":  func([]byte) []byte { return nil },
		"half":   func(data []byte) []byte { return data[:len(data)/2] },
		"zeroed": func(data []byte) []byte { return make([]byte, len(data)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			box.Setenv("CUEMUX_MAX_TASKS", "1")
			c := box.Serve()
			states := map[string]string{"task.json": "COMPLETED 4", "position": "COMPLETED 4", "result.json": "ERROR"}
			ids := map[string]string{}
			for file := range states {
				ids[file] = c.Zsh("echo kept; exit 4", rig.Args{"session": "s"}).ID
			}
			c.Text("zsh_health", nil) // writes the database
			cutOff := startVictim(t, box, c)
			powerCut(t, box)
			for path, info := range rig.Files(box.State) {
				inTask := strings.Contains(path, "/tasks/")
				chosen := path == taskFile(box, ids[info.Name()], info.Name()) || path == taskFile(box, cutOff.id, "task.json")
				if info.Mode().IsRegular() && (chosen || !inTask && len(info.Name()) != len(cutOff.id)) {
					data, err := os.ReadFile(path)
					must(t, err)
					must(t, os.WriteFile(path, damage(data), 0o600))
				}
			}

			c = box.Serve()
			nextCommandWorks(t, c) // the task that was cut off must give up its place
			for file, state := range states {
				check(t, c.Poll(ids[file], rig.Args{"full_output": true}), state, "kept\n")
			}
			cutOff.ended(t, c, "ERROR", "exit status is unknown")
			check(t, c.Zsh("echo $((6*7))", rig.Args{"session": "s"}), "COMPLETED 0", "42\n")
			if tasks := c.Tasks(rig.Args{"all": true}); len(tasks) != 6 {
				t.Errorf("listed %+v", tasks)
			}
		})
	}
}

func TestATaskOfANewerVersionIsRefusedAndKept(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	const newer = `{"version":999,"id":"0000cafe"}`
	path := box.Write(taskFile(box, "0000cafe", "task.json"), newer)
	c := box.Serve()
	mentions(t, c.Fails("zsh_poll", rig.Args{"task_id": "0000cafe"}), "newer cuemux")
	nextCommandWorks(t, c)
	if kept, _ := os.ReadFile(path); string(kept) != newer {
		t.Errorf("its record is now %q", kept)
	}
}
