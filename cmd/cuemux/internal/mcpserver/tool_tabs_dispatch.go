package mcpserver

import (
	"context"
	"time"

	"cuemux/orchestrator/api"
)

type tabsDispatchArgs struct {
	tabArgs
	Text       string        `arg:"text,required"`
	Submit     bool          `arg:"submit" default:"true"`
	Escalation string        `arg:"escalation" default:"auto" enum:"auto,crlf,keystroke,fallback"`
	Expect     string        `arg:"expect" help:"Refuse unless this is the runtime"`
	Wait       time.Duration `arg:"wait" help:"Seconds to wait for reply"`
	Force      bool          `arg:"force" help:"Type despite a dialog, a draft or an exited agent"`
	Wake       *bool         `arg:"wake" help:"false: never wake you for it"`
}

var tabsDispatchTool = tool[tabsDispatchArgs]{
	name: "tabs_dispatch",
	description: "Send text to another tab, once, verified. A working agent gets it queued. " +
		"Refuses your own tab, a dialog and a person's draft.",
	effect: acts,
	run: func(ctx context.Context, c *call, args tabsDispatchArgs) (any, error) {
		return relay(ctx, c, &api.Dispatch{
			Address: args.address(), Text: args.Text, NoSubmit: !args.Submit, Escalation: api.Tier(args.Escalation),
			Expect: args.Expect, Wait: args.Wait, Force: args.Force, NoWake: args.Wake != nil && !*args.Wake,
		})
	},
	failure: func(message string) any { return api.Dispatched{TierUsed: api.Refused, Reason: message} },
}
