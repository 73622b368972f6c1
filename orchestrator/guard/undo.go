package guard

import (
	"context"
	"fmt"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/internal/sandbox"
	"cuemux/orchestrator/internal/settings"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// AdmitUndo refuses to put files back where a command could not write them, and has
// the person approve where a rule demands that. The paths are absolute.
func (g *Guard) AdmitUndo(ctx context.Context, call api.Call, task, root string, paths []string) error {
	p := call.Policy
	if !p.Resolved {
		return errUnresolved
	} else if p.IsEmpty() {
		return nil
	}
	q := question{action: "Put back the files that a command changed", text: "cuemux undo " + task, dir: root, subject: strings.Join(paths, "\x00")}
	if err := q.add(rules.Check(rules.Script{Text: q.text}, p.Rules...)); err != nil {
		return fmt.Errorf("%w; nothing was undone", err)
	}
	// Rules about files and the sandbox are for the agent. They must not keep the person from their
	// own files, and a confined command cannot call this, since checkpoints are hidden from it.
	if p.Agent == "" {
		return g.approve(ctx, call, q)
	}
	for _, path := range paths {
		if err := q.add(rules.CheckFile(rules.Edit, path, p.Rules...)); err != nil {
			return fmt.Errorf("%w; nothing was undone; leave that file out with paths, or the person can run `cuemux undo %s`", err, api.RefTo(task, g.config.Host))
		}
	}
	if p.Confines() && call.Caller.OverMCP {
		if usesClientSandbox(call) { // Codex can apply that only to a command, so its limits are translated
			call.Policy.Sandbox.Mode = settings.SandboxProject
			call.Policy.Sandbox.Limits = sandbox.CodexState(call.Caller.SandboxState).Limits(call.Root)
		}
		spec := runner.Spec{Record: store.Record{Dir: root}}
		if err := g.confine(call, &spec); err != nil {
			return fmt.Errorf("the sandbox cannot be set up: %w; nothing was undone", err)
		}
		mayWrite := spec.Sandbox.MayWrite()
		for _, path := range paths {
			if !mayWrite(path) {
				return fmt.Errorf("nothing was undone, since the sandbox does not allow writing %s; the person can run `cuemux undo %s`",
					prompts.Inert(path), api.RefTo(task, g.config.Host))
			}
		}
	}
	return g.approve(ctx, call, q)
}

// Conceals reports whether a patch must leave out a file, since the caller may not read it. The path is absolute.
func Conceals(call api.Call, path string) bool {
	return call.Policy.Agent != "" && rules.CheckFile(rules.Read, path, call.Policy.Rules...).Decision == rules.Deny
}

// Concealed is the line that stands in a patch for such a file.
func Concealed(name string) string {
	return "# " + prompts.Inert(name) + " is left out, since a rule denies reading it\n"
}
