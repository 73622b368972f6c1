package mcpserver

import (
	"context"

	"cuemux/orchestrator/api"
)

type tabsCloseArgs struct {
	tabArgs
	DiscardIgnored bool `arg:"discardIgnored" help:"Let git-ignored files go too"`
	Merge          bool `arg:"merge" help:"Merge the branch into its base and delete it, or change nothing"`
}

type tabClosed struct {
	Closed bool `json:"closed"`
	api.Ended
}

var tabsCloseTool = tool[tabsCloseArgs]{
	name:        "tabs_close",
	description: "Stop a worker. Its worktree is removed if all is committed; the branch stays.",
	effect:      acts,
	run: func(ctx context.Context, c *call, args tabsCloseArgs) (any, error) {
		ended, err := ask(ctx, c, &api.Close{Address: args.address(), DiscardIgnored: args.DiscardIgnored, Merge: args.Merge})
		if err != nil && ended.Label == "" {
			return nil, err
		} else if err != nil {
			ended.Reason = c.Explain(err)
		}
		return tabClosed{err == nil, ended}, err
	},
	failure: func(message string) any { return tabClosed{Ended: api.Ended{Reason: message}} },
}
