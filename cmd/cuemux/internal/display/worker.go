package display

import (
	"cuemux/orchestrator/api"
	"cuemux/prompts/agents"
)

// IsFollowed reports whether a person wants to see how a tab is doing. A worker
// that is only a shell is of interest once it has a branch, or has ended.
func IsFollowed(tab api.Tab) bool {
	hasEnded := tab.State == agents.Exited || tab.State == api.Lost || tab.State == api.Closed
	return tab.IsAgent() || tab.Project != "" && (tab.Branch != "" || hasEnded)
}
