package runner

import (
	"errors"
	"slices"
	"syscall"

	"cuemux/panes/proc"
	"cuemux/prompts"
)

// jobControl does for a task what an interactive shell does for its commands.
// `zsh -c` has no job control, so a program in a process group of its own, as
// under timeout(1), would be stopped for good when it touches the terminal.
type jobControl struct {
	// shellGroup is the process group in which the runner started the shell.
	shellGroup int
	// suspended says that Ctrl-Z was typed.
	suspended bool
	// borrower is the group that was last given the terminal in place of lender.
	borrower, lender int
}

// jobPlan names the process groups that need something; 0 means none.
type jobPlan struct {
	// stopped has touched the terminal from the background.
	stopped int
	// heir gets the terminal if its foreground group has ended.
	heir int
	// suspended has stopped itself on Ctrl-Z, as editors and REPLs do.
	suspended int
}

// planJobs reads /proc, after a probe. It needs probing held, and not mu.
func (t *task) planJobs(jobs jobControl, foregroundReads bool) (plan jobPlan) {
	job := slices.DeleteFunc(t.confinement.commands(slices.Clone(t.watch.probe.Processes())), func(p proc.Process) bool {
		return p.TTY != t.terminal.device
	})
	for _, p := range job {
		if p.State != proc.Stopped {
			continue
		}
		// The jobs of an inner shell are that shell's business.
		if jobs.suspended && (p.Group == jobs.shellGroup || p.Group == jobs.borrower || t.confinement.isShellGroup(p.Group)) {
			plan.suspended = p.Group
		}
		if !foregroundReads && t.watch.probe.StoppedByTerminal(p) && !controlsJobs(job, p.Group) {
			plan.stopped = p.Group
		}
	}
	inForeground := func(p proc.Process) bool { return p.Group == p.Foreground }
	if len(job) > 0 && !slices.ContainsFunc(job, inForeground) && !controlsJobs(job, 0) {
		plan.heir = job[0].Group
	}
	return plan
}

// controlsJobs reports whether an interactive shell runs outside a group.
func controlsJobs(job []proc.Process, group int) bool {
	return slices.ContainsFunc(job, func(p proc.Process) bool {
		return p.PID == p.Group && p.Group != group && p.State != proc.Stopped && prompts.IsInteractiveShell(proc.Args(p.PID))
	})
}

// applyJobs reports whether it has changed anything. It needs mu held.
func (t *task) applyJobs(plan jobPlan) (changed bool) {
	if plan == (jobPlan{}) {
		return false
	}
	if plan.suspended != 0 { // There is no prompt to come back to.
		t.jobs.suspended = false
		changed = signalGroup(plan.suspended, syscall.SIGCONT) == nil
	}
	foreground := t.terminal.foreground()
	switch vacant := errors.Is(signalGroup(foreground, 0), syscall.ESRCH); {
	case plan.stopped != 0 && t.terminal.setForeground(plan.stopped):
		if plan.stopped != foreground {
			t.jobs.borrower, t.jobs.lender = plan.stopped, foreground
		}
		_ = signalGroup(plan.stopped, syscall.SIGCONT)
		return true
	case plan.heir != 0 && vacant:
		return t.terminal.setForeground(plan.heir) || changed
	}
	return changed
}

// interruptLender passes Ctrl-C on to the script that lent the terminal to the foreground group.
// The script would otherwise go on with its next step. It needs mu held.
func (t *task) interruptLender() {
	if t.jobs.borrower != 0 && t.terminal.foreground() == t.jobs.borrower && t.terminal.inSession(t.jobs.lender) {
		_ = signalGroup(t.jobs.lender, syscall.SIGINT)
	}
}

// signalGroup refuses the numbers that kill(2) would take for the caller's own
// group or for every process.
func signalGroup(group int, signal syscall.Signal) error {
	if group <= 1 {
		return syscall.ESRCH
	}
	return syscall.Kill(-group, signal)
}
