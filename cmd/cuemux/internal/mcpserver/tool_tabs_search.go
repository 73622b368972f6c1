package mcpserver

import (
	"context"

	"cuemux/orchestrator/conductor"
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
	run: func(ctx context.Context, s *services, args tabsSearchArgs) (any, error) {
		found, notes, err := s.conductor.Search(ctx, conductor.SearchRequest{
			Address: args.address(), Pattern: args.Pattern, Regex: args.Regex, TailLines: args.TailLines,
		})
		return noted{found, notes}, err
	},
	failure: func(message string) any { return conductor.Searched{Matches: []conductor.Match{}, Error: message} },
}
