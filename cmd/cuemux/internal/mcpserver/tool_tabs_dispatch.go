package mcpserver

import (
	"context"
	"time"

	"cuemux/orchestrator"
	"cuemux/orchestrator/conductor"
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
	run: func(ctx context.Context, s *services, args tabsDispatchArgs) (any, error) {
		noWake := args.Wake != nil && !*args.Wake
		sent, err := s.conductor.Dispatch(ctx, conductor.DispatchRequest{
			Address: args.address(), Text: args.Text, NoSubmit: !args.Submit, Escalation: conductor.Tier(args.Escalation),
			Expect: args.Expect, Wait: args.Wait, Force: args.Force, NoWake: noWake,
		})
		return noted{sent, wakeNotes(ctx, &sent, noWake)}, err
	},
	failure: func(message string) any { return conductor.Dispatched{TierUsed: conductor.Refused, Reason: message} },
}

// wakeNotes promises a wake-up only where one will come.
func wakeNotes(ctx context.Context, sent *conductor.Dispatched, noWake bool) []string {
	if sent == nil || !sent.Followed || noWake || !orchestrator.CallerOf(ctx).Wakes {
		return nil
	}
	return []string{"you will be told when it answers or asks, so you may end your turn"}
}
