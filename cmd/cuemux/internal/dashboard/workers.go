package dashboard

import (
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/conductor"
)

// changesInterval is the least time between two comparisons of the workers'
// worktrees, each of which runs git several times.
const changesInterval = 10 * time.Second

// workerChanges holds what each worker had changed at the last comparison.
type workerChanges struct {
	byTarget map[string]*conductor.Changes
	compared time.Time
	// outdated means that a pane has had output since.
	outdated bool
}

func (c workerChanges) isDue() bool { return c.outdated && time.Since(c.compared) >= changesInterval }

// listTabs returns the tabs, and the project's workers that have lost theirs.
func (w *tmuxPoller) listTabs() []conductor.Tab {
	compare := time.Since(w.changes.compared) >= changesInterval
	tabs, _, _ := w.Conductor.ListWith(w.ctx, conductor.ListRequest{Gone: true, Everywhere: true, Changes: compare})
	if compare {
		w.changes = workerChanges{byTarget: map[string]*conductor.Changes{}, compared: time.Now()}
	}
	for i, tab := range tabs {
		if compare {
			w.changes.byTarget[tab.Target] = tab.Changes
		} else if tab.Branch != "" {
			tabs[i].Changes, w.changes.outdated = w.changes.byTarget[tab.Target], true
		}
	}
	return slices.DeleteFunc(tabs, func(tab conductor.Tab) bool {
		return isGone(tab) && !strings.HasPrefix(tab.Cwd+"/", w.Project+"/")
	})
}

func isGone(tab conductor.Tab) bool {
	return tab.State == conductor.Lost || tab.State == conductor.Closed
}

// explainGone is the preview of a worker without a tab.
func explainGone(tab conductor.Tab) string {
	cause := "Its window went without a close, as when tmux or the machine stops."
	if tab.State == conductor.Closed {
		cause = "It was closed, and its worktree was kept."
	}
	return cause + " Its folder is " + tab.Cwd + ". Your agent can bring it back with its conversation: tabs_spawn with resume=true and this label."
}
