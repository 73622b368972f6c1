package mcpserver

import (
	"context"

	"cuemux/orchestrator/api"
)

type readArgs struct {
	taskArg
	FromLine int    `arg:"from_line" default:"1" help:"Negative counts from the end"`
	Lines    int    `arg:"lines" default:"200" min:"1"`
	Grep     string `arg:"grep" help:"Regex"`
	Context  int    `arg:"context" min:"0"`
	Offset   int    `arg:"offset" min:"0" help:"Bytes of from_line to skip"`
}

var readTool = tool[readArgs]{
	name:        "zsh_read",
	description: "Read or search a task's whole output, with line numbers. Marks nothing as read.",
	effect:      reads,
	failure:     func(message string) any { return message },
	run: func(ctx context.Context, c *call, args readArgs) (any, error) {
		return relay(ctx, c, &api.ReadLog{OnTask: args.task(), Page: api.Page{
			From: int64(args.FromLine), Offset: int64(args.Offset), Lines: args.Lines, Grep: args.Grep, Context: args.Context,
		}})
	},
}
