package mcpserver

import (
	"context"

	"cuemux/orchestrator/api"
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
	run: func(ctx context.Context, c *call, args tabsCloseArgs) (any, error) {
		message, err := ask(ctx, c, &api.Close{Address: args.address(), DiscardIgnored: args.DiscardIgnored})
		if err != nil {
			return nil, err
		}
		return tabClosed{true, message}, nil
	},
	failure: func(message string) any { return tabClosed{Reason: message} },
}
