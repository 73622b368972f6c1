package mcpserver

import "context"

var killTool = tool[taskArg]{
	name:        "zsh_kill",
	description: "End a task and every process that it started: TERM, then KILL. Its output stays readable.",
	effect:      acts,
	failure:     failedOutcome,
	run: func(ctx context.Context, s *services, args taskArg) (any, error) {
		task, err := s.tasks.Find(args.TaskID)
		if err == nil {
			err = task.Kill(ctx)
		}
		if err != nil {
			return nil, err
		}
		return outcome{Success: true, Message: "Task " + task.Record().ID + " killed"}, nil
	},
}
