package mcpserver

import (
	"context"

	"cuemux/orchestrator/conductor"
)

type tabsListArgs struct {
	Backend string `arg:"backend" enum:"tmux,iterm"`
}

var tabsListTool = tool[tabsListArgs]{
	name: "tabs_list",
	description: "List tmux panes and iTerm2 sessions: target, label, runtime (claude, codex, gemini, shell, ssh…) and state " +
		"(idle, working, blocked by a dialog, draft of a person's, exited, unknown). self marks your own.",
	effect: reads,
	run: func(ctx context.Context, s *services, args tabsListArgs) (any, error) {
		return withNotes(s.conductor.List(asCaller(ctx), conductor.Backend(args.Backend)))
	},
}
