package mcpserver

import (
	"context"

	"cuemux/orchestrator/conductor"
)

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
		return withNotes(s.conductor.ListWith(ctx, conductor.ListRequest{Backend: conductor.Backend(args.Backend), Gone: args.All}))
	},
}
