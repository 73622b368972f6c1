package mcpserver

import (
	"context"

	"cuemux/orchestrator/conductor"
)

type tabsCloseArgs struct {
	tabArgs
	DiscardIgnored bool `arg:"discardIgnored" help:"Let git-ignored files go too"`
}

type tabClosed struct {
	Closed bool   `json:"closed"`
	Reason string `json:"reason"`
}

var tabsCloseTool = tool[tabsCloseArgs]{
	name:        "tabs_close",
	description: "Stop a worker. Its worktree is removed if all is committed; the branch stays.",
	effect:      acts,
	run: func(ctx context.Context, s *services, args tabsCloseArgs) (any, error) {
		message, err := s.conductor.CloseWorker(ctx, conductor.CloseRequest{Address: args.address(), DiscardIgnored: args.DiscardIgnored})
		return withNotes(tabClosed{true, message}, nil, err)
	},
	failure: func(message string) any { return tabClosed{Reason: message} },
}
