package mcpserver

import (
	"context"
	"time"

	"cuemux/orchestrator"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

type sendArgs struct {
	taskArg
	Input     *string        `arg:"input"`
	Enter     *bool          `arg:"enter" help:"Press Return after input (default true)"`
	Keys      []string       `arg:"keys" help:"Then these, by tmux name: C-c, Up, Enter, q"`
	EOF       bool           `arg:"eof" help:"Then end its input"`
	Wait      *time.Duration `arg:"wait" help:"Seconds to wait for the next prompt or the end (default {send_wait})"`
	WaitFor   string         `arg:"wait_for"`
	Settle    time.Duration  `arg:"settle"`
	MaxOutput int            `arg:"max_output" min:"1"`
}

func (args sendArgs) input() runner.Input {
	textOnly := len(args.Keys) == 0 && !args.EOF
	input := runner.Input{Keys: args.Keys, EOF: args.EOF, Enter: textOnly && args.Enter != nil && *args.Enter}
	// Some models fill in every argument; an empty input beside keys is no line.
	if args.Input != nil && (*args.Input != "" || textOnly) {
		input.Text, input.Enter = []byte(*args.Input), args.Enter == nil || *args.Enter
	}
	return input
}

type sendResult struct {
	outcome
	Output   *string         `json:"output,omitempty"`
	Status   store.State     `json:"status,omitempty"`
	Waiting  prompts.Waiting `json:"waiting,omitempty"`
	ExitCode *int            `json:"exit_code,omitempty"`
	Notes    []string        `json:"notes,omitempty"`
}

var sendTool = tool[sendArgs]{
	name:        "zsh_send",
	description: "Type into a running task, and {send_response}. Passwords are not logged. Other arguments as in zsh.",
	effect:      acts,
	failure:     failedOutcome,
	run: func(ctx context.Context, s *services, args sendArgs) (any, error) {
		defaults := s.config.Defaults()
		poll, err := s.newPoll(args.Wait, defaults.SendWait, conditionArgs{waitFor: args.WaitFor, settle: args.Settle, maxOutput: args.MaxOutput})
		if err != nil {
			return nil, err
		}
		if args.Wait == nil && args.WaitFor == "" && args.Settle == 0 {
			poll.Settle = orchestrator.SendSettle
		}
		task, err := s.tasks.FindShown(ctx, args.TaskID)
		if err != nil {
			return nil, err
		}
		if poll.Wait == 0 {
			queued, err := task.Send(ctx, args.input())
			if err != nil {
				return nil, err
			}
			return sendResult{outcome: sent(queued)}, nil
		}
		queued, reply, err := task.Exchange(ctx, args.input(), poll)
		if err != nil {
			return nil, err
		}
		return sendResult{
			outcome: sent(queued), Output: &reply.Output, Status: reply.State, Waiting: reply.Waiting,
			ExitCode: exitCode(reply.Result), Notes: reply.Notes,
		}, nil
	},
}

func sent(queued bool) outcome {
	if queued {
		return outcome{Success: true, Message: "Input queued: the command has not read all of it yet"}
	}
	return outcome{Success: true, Message: "Input sent"}
}
