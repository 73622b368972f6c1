package mcpserver

import (
	"context"

	"cuemux/orchestrator/api"
)

var neverhangStatusTool = tool[struct{}]{
	name:        "zsh_neverhang_status",
	description: "List commands that timed out. Three timeouts in an hour block one for 5 minutes.",
	effect:      reads,
	run: func(ctx context.Context, c *call, _ struct{}) (any, error) {
		return relay(ctx, c, &api.ListCircuits{})
	},
}
