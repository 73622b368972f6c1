package mcpserver

import (
	"context"
	"fmt"

	"cuemux/orchestrator/conductor"
)

const mostListedTabs = 500

type tabsListArgs struct {
	Backend string `arg:"backend" enum:"tmux,iterm"`
	All     bool   `arg:"all" help:"Also lost workers"`
}

var tabsListTool = tool[tabsListArgs]{
	name: "tabs_list",
	description: "List tmux panes and iTerm2 sessions with target, runtime and state (blocked: a dialog; draft: a person is typing). " +
		"self marks your own.",
	effect: reads,
	run: func(ctx context.Context, s *services, args tabsListArgs) (any, error) {
		tabs, notes, err := s.conductor.ListWith(ctx, conductor.ListRequest{Backend: conductor.Backend(args.Backend), Gone: args.All})
		if len(tabs) > mostListedTabs {
			notes = append(notes, fmt.Sprintf("%d more tabs are left out; `cuemux tabs` in a shell lists all", len(tabs)-mostListedTabs))
			tabs = tabs[:mostListedTabs]
		}
		return withNotes(tabs, notes, err)
	},
}
