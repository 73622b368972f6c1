package display

import (
	"cuemux/orchestrator/api"
	"cuemux/prompts/agents"
)

// IsFollowed reports whether the dashboard and the status line show a tab. They show every agent,
// and a worker that is only a shell if it has a branch or has ended.
func IsFollowed(tab api.Tab) bool {
	hasEnded := tab.State == agents.Exited || tab.State == api.Lost || tab.State == api.Closed
	return tab.IsAgent() || tab.Project != "" && (tab.Branch != "" || hasEnded)
}
