package mcpserver

import (
	"context"

	"cuemux/orchestrator/api"
)

type undoArgs struct {
	taskArg
	Paths []string `arg:"paths" help:"Only these files or folders"`
}

type undoResult struct {
	outcome
	TaskID api.Ref `json:"task_id,omitempty"`
}

var undoTool = tool[undoArgs]{
	name:        "zsh_undo",
	description: "Put back the files that a command changed or deleted. Never overwrites later edits.",
	effect:      acts,
	failure:     failedOutcome,
	run: func(ctx context.Context, c *call, args undoArgs) (any, error) {
		undone, err := ask(ctx, c, &api.Undo{OfChanges: api.OfChanges{OnTask: args.task(), Paths: args.Paths}})
		if err != nil {
			return nil, err
		}
		return undoResult{outcome{Success: true, Message: undone.Summary}, undone.ID}, nil
	},
}
