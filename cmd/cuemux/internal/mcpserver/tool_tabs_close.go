package mcpserver

import (
	"context"
)

type tabClosed struct {
	Closed bool   `json:"closed"`
	Reason string `json:"reason"`
}

var tabsCloseTool = tool[tabArgs]{
	name:        "tabs_close",
	description: "End a tab that tabs_spawn made. Its worktree is removed only if all in it is committed; commits stay on the branch.",
	effect:      acts,
	run: func(ctx context.Context, s *services, args tabArgs) (any, error) {
		message, err := s.conductor.Close(asCaller(ctx), args.address())
		return withNotes(tabClosed{true, message}, nil, err)
	},
	failure: func(message string) any { return tabClosed{Reason: message} },
}
