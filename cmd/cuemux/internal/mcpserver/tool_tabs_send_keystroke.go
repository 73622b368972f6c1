package mcpserver

import (
	"context"
)

type tabsKeystrokeArgs struct {
	tabArgs
	Key string `arg:"key,required" help:"return, tab, escape, backspace, space, up, down, left, right, a letter or digit, C-c"`
}

type keySent struct {
	Sent   bool   `json:"sent"`
	Reason string `json:"reason,omitempty"`
}

var tabsKeystrokeTool = tool[tabsKeystrokeArgs]{
	name:        "tabs_send_keystroke",
	description: "Press one key in another tab. This is how to answer a dialog on purpose; read it first.",
	effect:      acts,
	run: func(ctx context.Context, s *services, args tabsKeystrokeArgs) (any, error) {
		return withNotes(keySent{Sent: true}, nil, s.conductor.Press(asCaller(ctx), args.address(), args.Key))
	},
	failure: func(message string) any { return keySent{Reason: message} },
}
