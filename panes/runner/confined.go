package runner

import (
	"slices"
	"syscall"

	"cuemux/panes/confine"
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
	sandbox, outer, err := confine.Wrap(*plan, confine.Process{Path: path, Argv: argv, Env: attr.Env, Files: attr.Files},
		t.launch.Scratch, t.terminal.slave.Name())
	if err != nil {
		return 0, err
	}
	c.sandbox = sandbox
	outer.Env = append(outer.Env, taskVariable+"="+t.spec.Record.ID)
	attr.Env, attr.Files = outer.Env, outer.Files
	return syscall.ForkExec(outer.Path, outer.Argv, attr)
}

// amend corrects a result: the sandbox program's failure is not the command's.
func (c *confinement) amend(result *store.Result) {
	if c.sandbox == nil {
		return
	}
	if result.State == store.Completed && c.sandbox.Failed() {
		result.State, result.Reason = store.Failed, "the sandbox could not be set up, so the command did not run; `cuemux doctor` says why"
	}
	if err := c.sandbox.Sweep(); err != nil {
		result.Reason = err.Error()
	}
}

// close needs all of the task's processes to have ended.
func (c *confinement) close() {
	if c.sandbox != nil {
		_ = c.sandbox.Sweep()
		c.sandbox.Close()
	}
}

// isShellGroup reports whether a process group is that of a shell which
// bubblewrap started. It differs from the group that the runner made.
func (c *confinement) isShellGroup(group int) bool {
	if c.sandbox == nil {
		return false
	}
	leader, _ := proc.Get(group)
	parent, _ := proc.Get(leader.Parent)
	return isBubblewrap(parent)
}

// commands leaves the sandbox's own processes out of a task's.
func (c *confinement) commands(members []proc.Process) []proc.Process {
	if c.sandbox == nil {
		return members
	}
	return slices.DeleteFunc(members, isBubblewrap)
}

func isBubblewrap(p proc.Process) bool { return p.Name == "bwrap" }
