package workers

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/proc"
	"cuemux/panes/runner"
	"cuemux/prompts/agents"
)

const (
	// signalGrace is how long processes get after each of SIGHUP, SIGTERM and SIGKILL.
	signalGrace = 2 * time.Second
	// stopLimit bounds the keys that stop a daemon's turn.
	stopLimit = 20 * time.Second
)

// stopDaemonWork interrupts the turn of an agent whose daemon would carry on
// without the tab, and ends the commands that the daemon runs for it. It reports
// false if the agent was not seen to come to rest.
func (c *Conductor) stopDaemonWork(ctx context.Context, profiles agents.Profiles, o observation) bool {
	if !o.profile.SharesDaemon() || o.runtime != o.profile.Name || slices.Contains(proc.Args(o.process.PID), o.profile.NoDaemonFlag()) {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, stopLimit)
	defer cancel()
	// A first-start dialog has no turn behind it, and Escape there could choose something.
	if o.State == agents.Unknown || o.State == agents.Blocked && len(c.loadTurns(o.Terminal)) == 0 && !o.titleAsks() {
		return true
	}
	command, sent := o.profile.StopCommand(), false
	for rested := 0; ctx.Err() == nil; {
		var keys string
		switch {
		case o.State == agents.Exited:
			return true
		case o.State == agents.Working, o.State == agents.Blocked:
			keys, rested = "\x1b", 0
		case o.State == agents.Draft && o.Draft == command:
			keys, sent = "\r", true
		case o.State == agents.Draft: // Escape puts queued messages back in the box
			keys = strings.Repeat(o.profile.ClearKeys(), 2*strings.Count(o.Draft, "\n")+2)
		case o.State == agents.Idle && o.Background != "" && command != "" && !sent:
			_ = o.Write(ctx, command, terminal.Pasted)
		case o.State == agents.Idle && o.Background == "":
			// It looks idle for a moment after it has taken a message.
			if rested++; rested > 2 {
				return true
			}
		}
		if keys != "" {
			_ = o.Write(ctx, keys, terminal.Typed)
		}
		_ = clock.Sleep(ctx, steadyTime)
		if next, err := c.observe(ctx, profiles, 0, o.Terminal); err == nil {
			o = next
		}
	}
	return false
}

// titleAsks reports whether the tab's title alone shows a question.
func (o observation) titleAsks() bool {
	return o.profile.Read(agents.NewScreen("", o.snapshot.Title)).State == agents.Blocked
}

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

func describe(processes []proc.Process) string {
	const most = 10
	var names []string
	for _, p := range processes[:min(most, len(processes))] {
		name := fmt.Sprintf("%s (pid %d)", p.Name, p.PID)
		if task := proc.Getenv(p.PID, "CUEMUX_TASK"); task != "" && task != os.Getenv("CUEMUX_TASK") {
			name = "task " + task
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
