package mcpserver

import "context"

type pingArgs struct {
	Message string `arg:"message"`
}

var pingTool = tool[pingArgs]{
	name:        "iterm_ping",
	description: `Check that the server answers: returns "pong".`,
	effect:      reads,
	run: func(_ context.Context, _ *call, args pingArgs) (any, error) {
		if args.Message == "" {
			return "pong", nil
		}
		return "pong: " + args.Message, nil
	},
}
