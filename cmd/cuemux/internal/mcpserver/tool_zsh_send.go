package mcpserver

import (
	"context"
	"fmt"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

type sendArgs struct {
	taskArg
	Input   *string        `arg:"input"`
	Enter   *bool          `arg:"enter" help:"Press Return after input (default true)"`
	Keys    []string       `arg:"keys" help:"Then these, by tmux name: C-c, Up, Enter, q"`
	EOF     bool           `arg:"eof" help:"Then end its input"`
	Wait    *time.Duration `arg:"wait" help:"Seconds to wait for the next prompt or the end (default {send_wait})"`
	WaitFor string         `arg:"wait_for"`
	Settle  time.Duration  `arg:"settle"`
	// AtPrompt is only for the person: a hook adds it, so that the client's question shows it.
	AtPrompt  string `arg:"at_prompt" listed:"never"`
	MaxOutput int    `arg:"max_output" min:"1"`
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
	Cwd      string          `json:"cwd,omitempty"`
	NextCwd  string          `json:"next_cwd,omitempty"`
	Notes    []string        `json:"notes,omitempty"`
}

var sendTool = tool[sendArgs]{
	name:        "zsh_send",
	description: "Type into a running task, and {send_response}. Passwords are not logged. Other arguments as in zsh.",
	effect:      acts,
	failure:     failedOutcome,
	run: func(ctx context.Context, c *call, args sendArgs) (any, error) {
		sent, err := ask(ctx, c, &api.Send{
			OnTask: args.task(), Input: args.input(),
			Wait: api.Wait{For: args.Wait, Pattern: args.WaitFor, Settle: args.Settle, MaxOutput: args.MaxOutput},
		})
		if err != nil && sent.Reply == nil {
			return nil, err
		}
		result := sendResult{outcome: outcome{Success: true, Message: "Input sent"}}
		switch {
		case err != nil:
			result.outcome = outcome{Error: c.Explain(err)}
		case sent.Queued:
			result.Message = "Input queued: the command has not read all of it yet"
		case sent.Taken != "":
			result.Message = fmt.Sprintf("Input sent: the prompt took %q as its answer, so nothing more was typed", sent.Taken)
		}
		if r := sent.Reply; r != nil {
			result.Output, result.Status, result.Waiting, result.ExitCode, result.Notes = &r.Output, r.State, r.Waiting, exitCode(r.Result), r.Notes
			if r.Result != nil {
				result.Cwd, result.NextCwd = r.Dir, r.NextDir
			}
		}
		return result, err
	},
}
