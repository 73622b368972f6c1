package mcpserver

import (
	"context"
	"errors"
	"time"

	"cuemux/orchestrator/api"
)

type pollArgs struct {
	TaskID     *string        `arg:"task_id"`
	TaskIDs    []string       `arg:"task_ids" help:"Instead: wait for the first of these"`
	All        bool           `arg:"all" help:"Or for each"`
	Wait       *time.Duration `arg:"wait" help:"Seconds (default {poll_wait}; at most {max_wait})"`
	WaitFor    string         `arg:"wait_for"`
	WaitPort   int            `arg:"wait_port" min:"0"`
	Settle     time.Duration  `arg:"settle"`
	Timeout    time.Duration  `arg:"timeout" help:"As wait, and lengthens its deadline to that"`
	FullOutput bool           `arg:"full_output" help:"From the start"`
	Screen     bool           `arg:"screen" help:"The rendered screen instead"`
	MaxOutput  int            `arg:"max_output" min:"1"`
}

var pollTool = tool[pollArgs]{
	name:        "zsh_poll",
	description: "Get a task's new output and status. Returns as soon as it ends or asks, so give a long wait. Other arguments as in zsh.",
	effect:      reads,
	failure:     func(message string) any { return failedReply("", message) },
	run: func(ctx context.Context, c *call, args pollArgs) (any, error) {
		polling := api.Polling{
			Wait:    api.Wait{For: args.Wait, Pattern: args.WaitFor, Port: args.WaitPort, Settle: args.Settle, MaxOutput: args.MaxOutput},
			Timeout: args.Timeout, Whole: args.FullOutput, Screen: args.Screen,
		}
		if len(args.TaskIDs) == 0 && args.TaskID == nil {
			return nil, errors.New("task_id is missing; call again with it, or with task_ids")
		} else if len(args.TaskIDs) == 0 {
			return c.replyOrFailure(ask(ctx, c, &api.Poll{OnTask: api.OnTask{Task: *args.TaskID}, Polling: polling}))
		}
		if args.TaskID != nil && *args.TaskID != "" {
			args.TaskIDs = append([]string{*args.TaskID}, args.TaskIDs...)
		}
		replies, err := ask(ctx, c, &api.PollMany{Tasks: args.TaskIDs, All: args.All, Polling: polling})
		if len(replies.List) == 0 {
			return nil, err
		}
		return repliesText(replies), err
	},
}
