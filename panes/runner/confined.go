package runner

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"syscall"

	"cuemux/panes/confine"
	"cuemux/panes/confine/entry"
	"cuemux/panes/proc"
	"cuemux/store"
)

// confinement is a task's sandbox. With the zero value there is none, and its
// methods change nothing.
type confinement struct{ sandbox *confine.Sandbox }

// forkExec is syscall.ForkExec, inside the plan's sandbox if there is a plan.
func (c *confinement) forkExec(t *task, plan *confine.Plan, path string, argv []string, attr *syscall.ProcAttr) (int, error) {
	if plan == nil {
		return syscall.ForkExec(path, argv, attr)
	}
	sandbox, outer, err := confine.Wrap(*plan, confine.Process{Dir: attr.Dir, Path: path, Argv: argv, Env: attr.Env, Files: attr.Files},
		t.launch.Scratch, t.terminal.slave.Name())
	if err != nil {
		return 0, err
	}
	outer.Env = append(outer.Env, taskVariable+"="+t.spec.Record.ID)
	attr.Env, attr.Files = outer.Env, outer.Files
	pid, err := syscall.ForkExec(outer.Path, outer.Argv, attr)
	if err != nil {
		sandbox.Close()
		return 0, err
	}
	c.sandbox = sandbox
	sandbox.Attend(pid, func() {
		select {
		case t.kills <- make(chan []string, 1):
		case <-t.done:
		}
	})
	return pid, nil
}

// status returns the shell's wait status, given that of the runner's child.
func (c *confinement) status(child syscall.WaitStatus) syscall.WaitStatus {
	if c.sandbox == nil || child.Stopped() {
		return child
	}
	return c.sandbox.Status(child)
}

// amend corrects a result. The sandbox program's failure is not the command's, and a command has
// not succeeded if the sandbox reverted part of its work.
func (c *confinement) amend(result *store.Result) {
	if c.sandbox == nil {
		return
	}
	if result.State == store.Completed && c.sandbox.Failed() {
		result.State, result.Reason = store.Failed, "the sandbox could not be set up, so the command did not run; `cuemux doctor` says why"
	}
	if err := c.sandbox.Settle(); err != nil {
		result.ExitCode, result.Reason = max(result.ExitCode, 1), err.Error()
	}
	if err := c.sandbox.Breach(); err != nil {
		result.Reason = err.Error()
	}
}

// close needs all of the task's processes to have ended.
func (c *confinement) close() {
	if c.sandbox != nil {
		_ = c.sandbox.Settle()
		c.sandbox.Close()
	}
}

// isShellGroup reports whether a process group is that of a shell which the
// sandbox started. It differs from the group that the runner made.
func (c *confinement) isShellGroup(group int) bool {
	if c.sandbox == nil {
		return false
	}
	leader, _ := proc.Get(group)
	parent, _ := proc.Get(leader.Parent)
	return isSandboxItself(parent)
}

// commands leaves the sandbox's own processes out of a task's.
func (c *confinement) commands(members []proc.Process) []proc.Process {
	if c.sandbox == nil {
		return members
	}
	return slices.DeleteFunc(members, isSandboxItself)
}

// asSeenInside is commands, with the ids by which the next command can signal them.
func (c *confinement) asSeenInside(members []proc.Process) []proc.Process {
	members = c.commands(members)
	if c.sandbox == nil || !c.sandbox.IsInGroup() {
		return members
	}
	innermost := regexp.MustCompile(`(?m)^NSpid:.*\t(\d+)$`)
	for i, p := range members {
		status, _ := os.ReadFile("/proc/" + strconv.Itoa(p.PID) + "/status")
		if found := innermost.FindSubmatch(status); found != nil {
			members[i].PID, _ = strconv.Atoi(string(found[1]))
		}
	}
	return members
}

func isSandboxItself(p proc.Process) bool { return p.Name == "bwrap" || p.Name == entry.Name }
