package mcpserver

import (
	"context"
)

type focused struct {
	Focused bool   `json:"focused"`
	Reason  string `json:"reason,omitempty"`
}

var tabsFocusTool = tool[tabArgs]{
	name:        "tabs_focus",
	description: "Bring a tab to the front for the person.",
	effect:      adjusts,
	run: func(ctx context.Context, s *services, args tabArgs) (any, error) {
		note, err := s.conductor.Focus(ctx, args.address())
		return withNotes(focused{true, note}, nil, err)
	},
	failure: func(message string) any { return focused{Reason: message} },
}
