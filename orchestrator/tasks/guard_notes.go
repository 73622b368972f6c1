package tasks

import (
	"context"
	"regexp"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/settings"
	"cuemux/prompts"
)

// sandboxSymptom matches what programs print when a sandbox stops them.
var sandboxSymptom = regexp.MustCompile(`(?i)read-only file ?system|EROFS|operation not permitted|permission denied|resource busy|` +
	`network is unreachable|could ?n.t resolve|name resolution|ENOTFOUND|EAI_AGAIN|connection refused|(could ?n.t|cannot|failed to) connect|error connecting|no new privileges`)

// guardNotes explains a wait for approval, and a failure that the sandbox may have caused.
func (t *Task) guardNotes(ctx context.Context, reply api.Reply) []string {
	if reply.Waiting == prompts.Approval {
		remark := "nothing has run yet: the person must approve, in its window or with `cuemux attach " + string(t.Ref()) + "`, and no tool can"
		return []string{advice.Note(ctx, remark, "tell them, and wait with %s", advice.Poll)}
	}
	if t.record.Sandbox == "" {
		return nil
	}
	failed := reply.Result != nil && reply.Result.ExitCode != 0
	symptom := strings.ToLower(sandboxSymptom.FindString(reply.Output))
	if symptom == "" || !failed && !strings.HasPrefix(symptom, "read-only") {
		return nil
	}
	remark := "this ran in the client's sandbox, which may have caused the error"
	if t.record.Sandbox == string(settings.SandboxProject) {
		remark = "this ran in a sandbox, which may have caused the error: it can write only in the project and $TMPDIR, and not to git's config and hooks"
		if file, _ := t.tasks.config.Settings(); !file.Sandbox.Network {
			remark += ", and has no network"
		}
	}
	return []string{advice.Note(ctx, remark, "%s asks the person to run it outside", advice.Option("unconfined"))}
}
