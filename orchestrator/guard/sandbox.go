package guard

import (
	"context"
	"regexp"
	"strings"

	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/sandbox"
	"cuemux/orchestrator/internal/settings"
	"cuemux/panes/runner"
	"cuemux/prompts"
)

func (p policy) usesClientSandbox(ctx context.Context) bool {
	return p.sandbox.Mode == settings.SandboxClient && CallerOf(ctx).SandboxState != nil
}

// confine puts a command in the policy's sandbox.
func (ts *Tasks) confine(ctx context.Context, p policy, spec *runner.Spec) error {
	if p.usesClientSandbox(ctx) {
		plan, err := sandbox.ForClient(CallerOf(ctx).SandboxState, ts.config.Project, spec.Record.ID)
		spec.Sandbox, spec.Record.Sandbox = &plan, string(settings.SandboxClient)
		return err
	}
	request := ts.config.sandboxRequest(p.sandbox)
	request.Dir, request.Env = spec.Record.Dir, strings.Split(string(spec.Env), "\x00")
	plan, env, err := sandbox.ForProject(request)
	spec.Sandbox, spec.Record.Sandbox, spec.Env = &plan, string(settings.SandboxProject), []byte(strings.Join(env, "\x00"))
	return err
}

func (c Config) sandboxRequest(s settings.Sandbox) sandbox.Request {
	around, _, _ := strings.Cut(getenv("TMUX"), ",")
	return sandbox.Request{
		Project: c.Project, Dir: c.Project, Write: s.Write, Hide: s.Hide, Network: s.Network,
		State:    []string{string(c.Home), c.Tmux.Socket, around},
		Settings: []string{c.SettingsPath, c.Database, getenv("CUEMUX_AGENTS")},
	}
}

// sandboxSymptom matches what programs print when a sandbox stops them.
var sandboxSymptom = regexp.MustCompile(`(?i)read-only file ?system|EROFS|operation not permitted|permission denied|resource busy|` +
	`network is unreachable|could ?n.t resolve|name resolution|ENOTFOUND|EAI_AGAIN|connection refused|(could ?n.t|cannot|failed to) connect|error connecting|no new privileges`)

// guardNotes explains a wait for approval, and a failure that the sandbox may have caused.
func (t *Task) guardNotes(ctx context.Context, reply Reply) []string {
	if reply.Waiting == prompts.Approval {
		remark := "nothing has run yet: the person must approve, in its window or with `cuemux attach " + t.record.ID + "`, and no tool can"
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
