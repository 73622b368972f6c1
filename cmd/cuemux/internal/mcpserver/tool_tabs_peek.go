package mcpserver

import (
	"context"

	"cuemux/orchestrator/api"
)

type tabsPeekArgs struct {
	tabArgs
	TailLines int `arg:"tailLines"`
}

var tabsPeekTool = tool[tabsPeekArgs]{
	name:        "tabs_peek",
	description: "Read a tab's text and state. For an answer, use tabs_wait.",
	effect:      reads,
	run: func(ctx context.Context, c *call, args tabsPeekArgs) (any, error) {
		return relay(ctx, c, &api.Peek{Address: args.address(), TailLines: args.TailLines})
	},
	failure: func(message string) any { return api.Peeked{Error: message} },
}
