package mcpserver

import (
	"context"

	"cuemux/orchestrator/api"
)

type focused struct {
	Focused bool   `json:"focused"`
	Reason  string `json:"reason,omitempty"`
}

var tabsFocusTool = tool[tabArgs]{
	name:        "tabs_focus",
	description: "Bring a tab to the front for the person.",
	effect:      adjusts,
	run: func(ctx context.Context, c *call, args tabArgs) (any, error) {
		note, err := ask(ctx, c, &api.Focus{Address: args.address()})
		if err != nil {
			return nil, err
		}
		return focused{true, note}, nil
	},
	failure: func(message string) any { return focused{Reason: message} },
}
