package mcpserver

import (
	"context"
	"fmt"

	"cuemux/orchestrator/api"
)

const mostListedTabs = 500

type tabsListArgs struct {
	hostArg
	Backend string `arg:"backend" enum:"tmux,iterm"`
	All     bool   `arg:"all" help:"Also lost workers"`
}

var tabsListTool = tool[tabsListArgs]{
	name: "tabs_list",
	description: "List tmux panes and iTerm2 sessions with target, runtime and state (blocked: a dialog; draft: a person is typing). " +
		"self marks your own.",
	effect: reads,
	run: func(ctx context.Context, c *call, args tabsListArgs) (any, error) {
		tabs, err := ask(ctx, c, &api.ListTabs{Backend: api.Backend(args.Backend), Gone: args.All})
		if err != nil {
			return nil, err
		}
		if len(tabs) > mostListedTabs {
			c.notes = append(c.notes, fmt.Sprintf("%d more tabs are left out; `cuemux tabs` in a shell lists all", len(tabs)-mostListedTabs))
			tabs = tabs[:mostListedTabs]
		}
		return tabs, nil
	},
}
