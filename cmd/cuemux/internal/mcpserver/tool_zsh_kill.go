package mcpserver

import "context"

var killTool = tool[taskArg]{
	name:        "zsh_kill",
	description: "End a task and all its processes. Its output stays readable.",
	effect:      acts,
	failure:     failedOutcome,
	run: func(ctx context.Context, s *services, args taskArg) (any, error) {
		task, err := s.tasks.FindShown(ctx, args.TaskID)
		if err == nil {
			err = task.Kill(ctx)
		}
		if err != nil {
			return nil, err
		}
		return outcome{Success: true, Message: "Task " + task.Record().ID + " killed"}, nil
	},
}
