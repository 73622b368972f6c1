package workers

import (
	"cmp"
	"context"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/conductor"
)

// Gone returns the lost workers, and the closed ones whose worktree is kept.
func (ws *Workers) Gone(ctx context.Context, request api.ListTabs) (tabs []api.Tab) {
	open, _ := ws.terminals.Listing().Only(ctx, request.Backend)
	for _, w := range ws.roster.All() {
		wanted := (request.Everywhere || ws.roster.Owns(w)) && (request.Backend == "" || request.Backend == w.Backend)
		if !wanted || w.IsOpen(open) {
			continue
		}
		if w.Closed && (w.Worktree == nil || !w.Worktree.Exists() || ws.workerIn(w.Worktree, open) != "") {
			continue
		}
		tab := api.Tab{Label: w.Label, Target: api.RefTo(w.Label, ws.config.Host), Runtime: cmp.Or(w.Agent, api.RuntimeUnknown), Backend: w.Backend, State: api.Lost, Cwd: w.Dir, Project: w.Project}
		if request.Details {
			tab.Task = ws.conductor.RemainsOf(w).Task()
		}
		if w.Closed {
			tab.State = api.Closed
		}
		if id := ws.lastConversation(w); id != "" {
			tab.ResumeUUID = &id
		}
		if w.Worktree != nil {
			tab.Branch = w.Worktree.Branch
		}
		if request.Changes {
			tab.Changes = conductor.ChangesIn(ctx, w.Worktree)
		}
		tabs = append(tabs, tab)
	}
	return tabs
}
