package workers

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/conductor"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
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

// LostNotes names this project's lost workers, for a listing of the tabs that are open.
func (ws *Workers) LostNotes(ctx context.Context) []string {
	const most = 20
	var labels []string
	tabs := sync.OnceValue(func() []terminal.Terminal { return ws.tabs(ctx) })
	for _, w := range ws.roster.All() {
		if ws.roster.Owns(w) && w.IsLost(nil) && w.IsLost(tabs()) { // The first test needs no listing.
			labels = append(labels, fmt.Sprintf("%q", w.Label))
		}
	}
	if len(labels) == 0 {
		return nil
	}
	lost := "lost workers: " + strings.Join(labels[max(0, len(labels)-most):], ", ")
	return []string{advice.Note(ctx, lost, "%s with label and resume=true brings one back", advice.SpawnTool)}
}
