package mcpserver

import (
	"context"

	"cuemux/orchestrator/api"
)

type alanQueryArgs struct {
	Command string `arg:"command,required"`
}

var alanQueryTool = tool[alanQueryArgs]{
	name:        "zsh_alan_query",
	description: "Recent durations, failures and timeouts of commands like this one.",
	effect:      reads,
	failure:     func(message string) any { return map[string]any{"known": false, "error": message} },
	run: func(ctx context.Context, c *call, args alanQueryArgs) (any, error) {
		known, err := relay(ctx, c, &api.QueryHistory{Command: args.Command})
		if err != nil {
			return nil, err
		}
		return known, nil
	},
}
