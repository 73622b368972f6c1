package mcpserver

import (
	"context"

	"cuemux/orchestrator/api"
)

var killTool = tool[taskArg]{
	name:        "zsh_kill",
	description: "End a task and all its processes. Its output stays readable.",
	effect:      acts,
	failure:     failedOutcome,
	run: func(ctx context.Context, c *call, args taskArg) (any, error) {
		task, err := ask(ctx, c, &api.Kill{OnTask: args.task()})
		if err != nil {
			return nil, err
		}
		return outcome{Success: true, Message: "Task " + string(task) + " killed"}, nil
	},
}
