package tasks

import (
	"context"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/prompts"
)

// guardNotes explains a wait for approval, and a failure that the sandbox may have caused.
func (t *Task) guardNotes(ctx context.Context, reply api.Reply) []string {
	if reply.Waiting == prompts.Approval {
		remark := "nothing has run yet: the person must approve, in its window or with `cuemux attach " + string(t.Ref()) + "`, and no tool can"
		return []string{advice.Note(ctx, remark, "tell them, and wait with %s", advice.Poll)}
	}
	remark := t.tasks.guard.ExplainSandbox(t.record, reply.Output, reply.Result != nil && reply.Result.ExitCode != 0)
	if remark == "" {
		return nil
	}
	return []string{advice.Note(ctx, remark, "%s asks the person to run it outside", advice.Option("unconfined"))}
}
