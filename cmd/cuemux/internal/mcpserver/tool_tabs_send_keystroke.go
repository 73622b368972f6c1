package mcpserver

import (
	"context"
	"time"

	"cuemux/orchestrator/api"
)

type tabsKeystrokeArgs struct {
	tabArgs
	Key      string        `arg:"key,required" help:"return, tab, escape, backspace, space, up, down, left, right, a character, C-c"`
	Question string        `arg:"question" help:"Refuse unless this question id shows"`
	Wait     time.Duration `arg:"wait" help:"Seconds to wait for what follows"`
}

var tabsKeystrokeTool = tool[tabsKeystrokeArgs]{
	name:        "tabs_send_keystroke",
	description: "Press one key in another tab, as to answer its question.",
	effect:      acts,
	run: func(ctx context.Context, c *call, args tabsKeystrokeArgs) (any, error) {
		return relay(ctx, c, &api.Press{Address: args.address(), Key: args.Key, Question: args.Question, Wait: args.Wait})
	},
	failure: func(message string) any { return api.Pressed{Reason: message} },
}
