package mcpserver

import (
	"context"

	"cuemux/orchestrator/api"
)

type tabsSearchArgs struct {
	tabArgs
	Pattern   string `arg:"pattern,required"`
	Regex     bool   `arg:"regex" default:"false" help:"JavaScript syntax"`
	TailLines int    `arg:"tailLines"`
}

var tabsSearchTool = tool[tabsSearchArgs]{
	name:        "tabs_search",
	description: "Find lines in a tab, scrollback included.",
	effect:      reads,
	run: func(ctx context.Context, c *call, args tabsSearchArgs) (any, error) {
		return relay(ctx, c, &api.Search{Address: args.address(), Pattern: args.Pattern, Regex: args.Regex, TailLines: args.TailLines})
	},
	failure: func(message string) any { return api.Searched{Matches: []api.Match{}, Error: message} },
}
