package guard

import (
	"context"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/rules"
	"cuemux/panes/shell"
)

// AdmitMerge treats the merge of a worker's branch as the git command that it is: a rule
// may deny it or ask about it, and it needs approval to leave the sandbox.
func (g *Guard) AdmitMerge(ctx context.Context, call api.Call, repository, branch, into string) error {
	p := call.Policy
	if !p.Resolved {
		return errUnresolved
	} else if p.IsEmpty() {
		return nil
	}
	q := question{action: "Merge a worker's branch into " + into, text: "git merge " + shell.Word(branch), dir: repository}
	if err := q.add(rules.Check(rules.Script{Text: q.text}, p.Rules...)); err != nil {
		return err
	}
	if p.Confines() && call.Caller.OverMCP {
		q.reasons = append(q.reasons, "git and the repository's hooks run outside the sandbox")
	}
	return g.approve(ctx, call, q)
}
