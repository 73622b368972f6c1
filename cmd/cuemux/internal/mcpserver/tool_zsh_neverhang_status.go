package mcpserver

import "context"

var neverhangStatusTool = tool[struct{}]{
	name:        "zsh_neverhang_status",
	description: "List commands that timed out. Three timeouts in an hour block one for 5 minutes.",
	effect:      reads,
	run: func(_ context.Context, s *services, _ struct{}) (any, error) {
		return s.tasks.Memory().Status(), nil
	},
}
