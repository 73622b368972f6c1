package conductor

import (
	"cmp"
	"fmt"

	"cuemux/orchestrator/api"
	"cuemux/prompts"
	"cuemux/prompts/agents"
	"cuemux/store"
)

func (o observation) taskStatus() api.TaskStatus {
	status := o.snapshot.Status
	switch {
	case status == nil:
		return api.TaskStatus{}
	case status.Result == nil:
		return api.TaskStatus{TaskID: o.TaskRef(), Status: store.Running, Waiting: status.Waiting}
	case status.Result.State == store.Completed:
		return api.TaskStatus{TaskID: o.TaskRef(), Status: store.Completed, ExitCode: &status.Result.ExitCode}
	}
	return api.TaskStatus{TaskID: o.TaskRef(), Status: status.Result.State}
}

// runnerDecides reports whether the state is the one that the task's runner
// reports, as it is for every task that does not run an agent.
func (o observation) runnerDecides() bool { return o.snapshot.Status != nil && !o.profile.HasBox() }

func (o observation) taskPromptID() string { return fmt.Sprint("p", o.snapshot.Status.Prompt) }

// taskKind is a plain program that runs as a task.
type taskKind struct{ otherKind }

// judge keeps a question that the screen shows, since the runner may be a moment
// behind. A task that merely reads input is blocked, but takes a dispatch.
func (k taskKind) judge(o *observation, profiles agents.Profiles) {
	k.otherKind.judge(o, profiles)
	switch waiting := o.snapshot.Status.Waiting; waiting {
	case prompts.Working:
		o.State = agents.Working
	case prompts.REPL:
		if o.State, o.Dialog = agents.Idle, ""; o.Draft != "" {
			o.State = agents.Draft
		}
	case prompts.Password, prompts.Confirm, prompts.Approval:
		o.State, o.Dialog = agents.Blocked, cmp.Or(o.Dialog, o.cursorLine(), string(waiting))
	default:
		o.State = agents.Blocked
	}
}

// finished is always true: it is asked only once the runner reports the task's next prompt.
func (taskKind) finished(progress) bool { return true }
