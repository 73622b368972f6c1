package workers

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/roster"
	"cuemux/orchestrator/internal/worktree"
	"cuemux/panes/proc"
	"cuemux/panes/runner"
	"cuemux/prompts/agents"
	"cuemux/store"
)

const (
	// signalGrace is how long processes get after each of SIGHUP, SIGTERM and SIGKILL.
	signalGrace = 2 * time.Second
)

// ownProcesses drops from a process tree, which has parents first, what is not
// the worker's alone: a daemon that agents share, and tasks, which have their own life.
func ownProcesses(tree []proc.Process) (own []proc.Process) {
	foreign := map[int]bool{}
	for _, p := range tree {
		if foreign[p.PID] = foreign[p.Parent] || isShared(p); !foreign[p.PID] {
			own = append(own, p)
		}
	}
	return own
}

func isShared(p proc.Process) bool {
	args := proc.Args(p.PID)
	return p.PID == os.Getpid() || slices.Contains(args, runner.Mode) || p.TTY == 0 && agents.IsSharedDaemon(args)
}

// endProcesses gives processes time to react to the hang-up, then sends SIGTERM,
// then SIGKILL, and returns the survivors. A worktree can be judged only once
// nothing writes to it.
func endProcesses(ctx context.Context, processes []proc.Process) []proc.Process {
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM, syscall.SIGKILL} {
		for _, p := range processes {
			// Those on the tab's terminal have had their SIGHUP.
			if signal != syscall.SIGHUP || p.TTY != processes[0].TTY {
				_ = p.Identity().Signal(signal)
			}
		}
		for started := time.Now(); time.Since(started) < signalGrace; _ = clock.Sleep(ctx, 10*time.Millisecond) {
			if processes = slices.DeleteFunc(processes, hasEnded); len(processes) == 0 {
				return nil
			}
		}
		for _, p := range slices.Clone(processes) { // they may have started others since
			for _, child := range ownProcesses(proc.Descendants(p.PID)) {
				if !slices.ContainsFunc(processes, func(known proc.Process) bool { return known.PID == child.PID }) {
					processes = append(processes, child)
				}
			}
		}
	}
	return slices.DeleteFunc(processes, hasEnded)
}

func hasEnded(p proc.Process) bool { return !p.Identity().Alive() }

// detachedProcesses returns what the worker started and then let go of, as with
// nohup. They are only named: one may be a daemon that others use by now.
func detachedProcesses(tabKey string) []proc.Process {
	all, _ := proc.List()
	marked := slices.DeleteFunc(slices.Clone(all), func(p proc.Process) bool {
		return p.State == proc.Zombie || proc.Getenv(p.PID, workerVariable) != tabKey
	})
	// Only the top of each tree is named, and a task rather than its runner.
	return slices.DeleteFunc(slices.Clone(marked), func(p proc.Process) bool {
		return isShared(p) || slices.ContainsFunc(marked, func(parent proc.Process) bool {
			return parent.PID == p.Parent && !slices.Contains(proc.Args(parent.PID), runner.Mode)
		})
	})
}

// survivorsOf returns the processes of a lost worker that have outlived its terminal.
func survivorsOf(w roster.Worker) []proc.Process {
	first, err := proc.Get(w.Process.PID)
	if err != nil || !w.Process.Alive() || w.Closed {
		return nil
	}
	return ownProcesses(append([]proc.Process{first}, proc.Descendants(first.PID)...))
}

// processesIn returns what works in a worktree, apart from tmux and cuemux's own idle
// processes. What is just ending gets a moment.
func processesIn(ctx context.Context, w *worktree.Worktree) (inside []proc.Process) {
	const grace = time.Second
	self, _ := proc.Get(os.Getpid())
	for started := time.Now(); ; _ = clock.Sleep(ctx, 100*time.Millisecond) {
		all, _ := proc.List()
		inside = slices.DeleteFunc(all, func(p proc.Process) bool {
			folder, err := filepath.EvalSymlinks(proc.Folder(p.PID))
			return err != nil || !w.Holds(folder) || p.Name == self.Name || strings.HasPrefix(p.Name, "tmux") || isShared(p)
		})
		if len(inside) == 0 || time.Since(started) > grace {
			return inside
		}
	}
}

func describe(home store.Home, processes []proc.Process) string {
	const most = 10
	var names []string
	for _, p := range processes[:min(most, len(processes))] {
		switch task, waits := runner.TaskOf(home, p.PID); {
		case waits: // It ends with its runner.
		case task != "" && task != os.Getenv("CUEMUX_TASK"):
			names = append(names, "task "+task)
		default:
			names = append(names, fmt.Sprintf("%s (pid %d)", p.Name, p.PID))
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
