package mcpserver

import (
	"context"
	"fmt"
	"time"

	"cuemux/orchestrator"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

type sendArgs struct {
	taskArg
	Input *string       `arg:"input" help:"Text, typed as it is"`
	Enter *bool         `arg:"enter" help:"End input with a newline (default true)"`
	Keys  []string      `arg:"keys" help:"Keys to press after it, by tmux name: C-c, Up, Escape, Enter, q"`
	EOF   bool          `arg:"eof" help:"Then end its input"`
	Wait  time.Duration `arg:"wait" help:"Seconds to wait for the next prompt or the end, and return the output"`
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
	name: "zsh_send",
	description: "Type into a running task. Give wait to get its response in the same call. " +
		"What is typed at a password prompt is not logged.",
	effect:  acts,
	failure: failedOutcome,
	run: func(ctx context.Context, s *services, args sendArgs) (any, error) {
		task, err := s.tasks.Find(args.TaskID)
		if err != nil {
			return nil, err
		}
		input := runner.Input{Keys: args.Keys, EOF: args.EOF, Enter: args.Enter != nil && *args.Enter && len(args.Keys) == 0 && !args.EOF}
		// Some models fill in every argument; an empty input beside keys is no line.
		if args.Input != nil && (*args.Input != "" || len(args.Keys) == 0 && !args.EOF) {
			input.Text, input.Enter = []byte(*args.Input), args.Enter == nil || *args.Enter
		}
		queued, err := task.Send(ctx, input)
		if err != nil {
			return nil, err
		}
		result := sendResult{outcome: outcome{Success: true, Message: "Input sent"}}
		if queued {
			result.Message = "Input queued: the command has not read all of it yet"
		}
		if args.Wait == 0 {
			return result, nil
		}
		reply, err := task.Poll(ctx, orchestrator.Poll{Wait: args.Wait})
		if err != nil {
			return nil, fmt.Errorf("the input was sent, but no response could be read: %w", err)
		}
		result.Output, result.Status, result.Waiting = &reply.Output, reply.State, reply.Waiting
		result.ExitCode, result.Notes = exitCode(reply.Result), reply.Notes
		return result, nil
	},
}
