package mcpserver

import (
	"context"
	"time"
)

type pollArgs struct {
	taskArg
	Wait       *time.Duration `arg:"wait" help:"Longest wait in seconds (default 2, or 30 with wait_for; at most 600)"`
	WaitFor    string         `arg:"wait_for" help:"Regex: return as soon as unread output matches"`
	FullOutput bool           `arg:"full_output" help:"From the start, not only what is new"`
	Screen     bool           `arg:"screen" help:"The rendered screen instead, for full-screen programs"`
	MaxOutput  int            `arg:"max_output" min:"1"`
}

var pollTool = tool[pollArgs]{
	name: "zsh_poll",
	description: "Get a task's new output and status. Returns as soon as it ends or shows a new prompt, " +
		"so give a long wait instead of sleeping or polling again.",
	effect:  reads,
	failure: func(message string) any { return failedReply("", message) },
	run: func(ctx context.Context, s *services, args pollArgs) (any, error) {
		if args.Screen && args.Wait == nil && args.WaitFor == "" {
			args.Wait = new(time.Duration(0))
		}
		poll, err := newPoll(args.Wait, args.WaitFor, args.MaxOutput)
		if err != nil {
			return nil, err
		}
		task, err := s.tasks.Find(args.TaskID)
		if err != nil {
			return nil, err
		}
		poll.Whole, poll.Screen = args.FullOutput, args.Screen
		reply, err := task.Poll(ctx, poll)
		reply.ID = task.Record().ID
		return replyOrFailure(reply, err)
	},
}
