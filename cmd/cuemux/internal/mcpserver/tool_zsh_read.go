package mcpserver

import (
	"context"

	"cuemux/orchestrator"
)

type readArgs struct {
	taskArg
	FromLine int    `arg:"from_line" default:"1" help:"Negative counts from the end"`
	Lines    int    `arg:"lines" default:"200" min:"1"`
	Grep     string `arg:"grep" help:"Regex: only matching lines"`
	Context  int    `arg:"context" min:"0" help:"Lines round each match"`
	Offset   int    `arg:"offset" min:"0" help:"Bytes of from_line to skip, to page through a huge line"`
}

var readTool = tool[readArgs]{
	name:        "zsh_read",
	description: "Read or search any part of a task's whole output, with line numbers. Does not affect zsh_poll.",
	effect:      reads,
	failure:     func(message string) any { return message },
	run: func(ctx context.Context, s *services, args readArgs) (any, error) {
		grep, err := orchestrator.CompilePattern("grep", args.Grep)
		if err != nil {
			return nil, err
		}
		task, err := s.tasks.Find(args.TaskID)
		if err != nil {
			return nil, err
		}
		text, err := task.Read(ctx, orchestrator.Page{
			From: int64(args.FromLine), Offset: int64(args.Offset), Lines: args.Lines, Grep: grep, Context: args.Context,
		})
		if err != nil {
			return nil, err
		}
		return text, nil
	},
}
