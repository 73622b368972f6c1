package mcpserver

import (
	"context"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/memory"
)

type alanStatsFailure struct {
	memory.Stats
	Error string `json:"error"`
}

var alanStatsTool = tool[struct{}]{
	name:        "zsh_alan_stats",
	description: "Size and age of the command history.",
	effect:      reads,
	failure:     func(message string) any { return alanStatsFailure{Error: message} },
	run: func(ctx context.Context, c *call, _ struct{}) (any, error) {
		stats, err := relay(ctx, c, &api.CountHistory{})
		if err != nil {
			return nil, err
		}
		return stats, nil
	},
}
