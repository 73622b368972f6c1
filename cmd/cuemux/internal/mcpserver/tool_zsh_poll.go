package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator"
)

// maxPolled bounds the tasks of one poll.
const maxPolled = 1024

type pollArgs struct {
	TaskID     *string        `arg:"task_id"`
	TaskIDs    []string       `arg:"task_ids" help:"Instead: wait for the first of these"`
	All        bool           `arg:"all" help:"Or for each"`
	Wait       *time.Duration `arg:"wait" help:"Seconds (default {poll_wait}; at most {max_wait})"`
	WaitFor    string         `arg:"wait_for"`
	WaitPort   int            `arg:"wait_port" min:"0"`
	Settle     time.Duration  `arg:"settle"`
	Timeout    time.Duration  `arg:"timeout" help:"Move its deadline to this many seconds from now"`
	FullOutput bool           `arg:"full_output" help:"From the start"`
	Screen     bool           `arg:"screen" help:"The rendered screen instead"`
	MaxOutput  int            `arg:"max_output" min:"1"`
}

var pollTool = tool[pollArgs]{
	name:        "zsh_poll",
	description: "Get a task's new output and status. Returns as soon as it ends or asks, so give a long wait. Other arguments as in zsh.",
	effect:      reads,
	failure:     func(message string) any { return failedReply("", message) },
	run: func(ctx context.Context, s *services, args pollArgs) (any, error) {
		usual := s.config.Defaults().Wait
		if args.Screen || args.Timeout > 0 {
			usual = 0
		}
		poll, err := s.newPoll(args.Wait, usual, conditionArgs{args.WaitFor, args.WaitPort, args.Settle, args.MaxOutput})
		if err != nil {
			return nil, err
		}
		poll.Whole, poll.Screen, poll.Timeout = args.FullOutput, args.Screen, args.Timeout
		if len(args.TaskIDs) > 0 {
			return pollMany(ctx, s, args, poll)
		} else if args.TaskID == nil {
			return nil, errors.New("task_id is missing; call again with it, or with task_ids")
		}
		task, err := s.tasks.FindShown(ctx, *args.TaskID)
		if err != nil {
			return nil, err
		}
		reply, err := task.Poll(ctx, poll)
		reply.ID = task.Record().ID
		return replyOrFailure(ctx, reply, err)
	},
}

func pollMany(ctx context.Context, s *services, args pollArgs, poll orchestrator.Poll) (any, error) {
	ids := args.TaskIDs
	if args.TaskID != nil && *args.TaskID != "" {
		ids = append([]string{*args.TaskID}, ids...)
	}
	if len(ids) > maxPolled {
		return nil, fmt.Errorf("task_ids: %d ids are above the limit of %d", len(ids), maxPolled)
	}
	tasks := make([]*orchestrator.Task, len(ids))
	for i, id := range ids {
		var err error
		if tasks[i], err = s.tasks.FindShown(ctx, id); err != nil {
			return nil, err
		}
	}
	replies, err := s.tasks.PollMany(ctx, tasks, args.All, poll)
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(replies))
	for i, reply := range replies {
		texts[i] = replyText(qualified(ctx, reply))
	}
	return strings.Join(texts, "\n"), nil
}
