package mcpserver

import (
	"context"
	"time"

	"cuemux/orchestrator/api"
)

type tabsWaitArgs struct {
	tabArgs
	Targets []string      `arg:"targets" help:"Tabs and tasks"`
	Turn    string        `arg:"turn" help:"Only this dispatch"`
	Until   string        `arg:"until" default:"idle" enum:"idle,pattern,blocked,exited"`
	Pattern string        `arg:"pattern" help:"Regex; new text that matches ends the wait"`
	All     bool          `arg:"all" default:"false" help:"Wait for each, not the first"`
	Timeout time.Duration `arg:"timeout" default:"45" help:"Seconds, up to 600"`
}

var tabsWaitTool = tool[tabsWaitArgs]{
	name:        "tabs_wait",
	description: "Wait until a tab has answered (contents, outcome), asks (question) or has exited.",
	effect:      reads,
	run: func(ctx context.Context, c *call, args tabsWaitArgs) (any, error) {
		request := api.WaitTabs{Turn: args.Turn, Until: api.Until(args.Until), Pattern: args.Pattern, All: args.All, Timeout: args.Timeout}
		if args.Target != "" || args.Window != 0 || args.Tab != 0 {
			request.Tabs = append(request.Tabs, args.address())
		}
		for _, target := range args.Targets {
			request.Tabs = append(request.Tabs, tabArgs{Target: target, Backend: args.Backend}.address())
		}
		return relay(ctx, c, &request)
	},
	failure: func(message string) any { return api.Waited{Tabs: []api.WaitedTab{}, Error: message} },
}
