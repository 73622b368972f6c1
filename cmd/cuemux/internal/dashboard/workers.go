package dashboard

import (
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/api"
)

// changesInterval is the least time between two comparisons of the workers'
// worktrees, each of which runs git several times.
const changesInterval = 10 * time.Second

// workerChanges holds what each worker had changed at the last comparison.
type workerChanges struct {
	byTarget map[api.Ref]*api.Changes
	compared time.Time
	// outdated means that a pane has had output since.
	outdated bool
}

func (c workerChanges) isDue() bool { return c.outdated && time.Since(c.compared) >= changesInterval }

// listTabs returns the tabs, and the project's workers that have lost theirs.
func (w *tmuxPoller) listTabs() []api.Tab {
	compare := time.Since(w.changes.compared) >= changesInterval
	tabs, _ := ask(w.feed, &api.ListTabs{Gone: true, Everywhere: true, Details: true, Changes: compare})
	if compare {
		w.changes = workerChanges{byTarget: map[api.Ref]*api.Changes{}, compared: time.Now()}
	}
	for i, tab := range tabs {
		if compare {
			w.changes.byTarget[tab.Target] = tab.Changes
		} else if tab.Branch != "" {
			tabs[i].Changes, w.changes.outdated = w.changes.byTarget[tab.Target], true
		}
	}
	return slices.DeleteFunc(tabs, func(tab api.Tab) bool {
		return isGone(tab) && tab.Project != w.Project && !strings.HasPrefix(tab.Cwd+"/", w.Project+"/")
	})
}

func isGone(tab api.Tab) bool {
	return tab.State == api.Lost || tab.State == api.Closed
}

// explainGone is the preview of a worker without a tab.
func explainGone(tab api.Tab) string {
	cause := "Its window went without a close, as when tmux or the machine stops."
	if tab.State == api.Closed {
		cause = "It was closed, and its worktree was kept."
	}
	return cause + " Its folder is " + tab.Cwd + ". r brings it back with its conversation, as tabs_spawn with resume=true does."
}
