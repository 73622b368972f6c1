package mcpserver

import (
	"context"

	"cuemux/orchestrator/conductor"
)

type tabsPeekArgs struct {
	tabArgs
	TailLines int `arg:"tailLines"`
}

var tabsPeekTool = tool[tabsPeekArgs]{
	name:        "tabs_peek",
	description: "Read a tab's text and state. For an answer, use tabs_wait.",
	effect:      reads,
	run: func(ctx context.Context, s *services, args tabsPeekArgs) (any, error) {
		return withNotes(s.conductor.Peek(ctx, args.address(), args.TailLines))
	},
	failure: func(message string) any { return conductor.Peeked{Error: message} },
}
