package mcpserver

import (
	"context"
	"time"

	"cuemux/orchestrator/conductor"
)

type tabsDispatchArgs struct {
	tabArgs
	Text       string        `arg:"text,required"`
	Submit     bool          `arg:"submit" default:"true"`
	Escalation string        `arg:"escalation" default:"auto" enum:"auto,crlf,keystroke,fallback"`
	Expect     string        `arg:"expect" help:"Refuse unless this is the runtime"`
	Wait       time.Duration `arg:"wait" help:"Seconds to wait for the answer, returned as reply"`
	Force      bool          `arg:"force" help:"Type despite a dialog, a draft or an exited agent"`
}

var tabsDispatchTool = tool[tabsDispatchArgs]{
	name: "tabs_dispatch",
	description: "Send text to another tab, once, and verify that it was taken. A working agent gets it queued. " +
		"Refuses your own tab, a dialog and a person's draft. Text that fails to go is saved at fallbackPath.",
	effect: acts,
	run: func(ctx context.Context, s *services, args tabsDispatchArgs) (any, error) {
		return s.conductor.Dispatch(asCaller(ctx), conductor.DispatchRequest{
			Address: args.address(), Text: args.Text, NoSubmit: !args.Submit, Escalation: conductor.Tier(args.Escalation),
			Expect: args.Expect, Wait: args.Wait, Force: args.Force,
		})
	},
	failure: func(message string) any { return conductor.Dispatched{TierUsed: conductor.Refused, Reason: message} },
}
