package mcpserver

import (
	"context"
	"errors"
	"time"

	"cuemux/orchestrator/api"
)

const replAdvice = "REPLs: start one with zsh(pty=true, background=true) and pass its task id as pane, or pass a person's tmux pane. " +
	"execute_command takes whole blocks and returns at the next prompt; no readiness check is needed first. " +
	`After "running", call get_last_command with wait.`

type executeArgs struct {
	Command string `arg:"command,required"`
	replArgs
	MaxLines int           `arg:"max_lines" default:"200" min:"1" help:"Last lines of output to return"`
	Check    time.Duration `arg:"check" default:"2" help:"Longest gap between looks; rarely needed"`
	Timeout  time.Duration `arg:"timeout" default:"30" help:"Seconds; the command goes on after it"`
}

var executeTool = tool[executeArgs]{
	name: "execute_command",
	description: "Run a command in any REPL or shell; returns its output at the next prompt, and exit_code if a shell tells it. " +
		"Several lines run as from a file. status: ok, running (timed out), waiting (asks for input, or incomplete), error (nothing ran, a block stopped, or it died).",
	effect: acts,
	run: func(ctx context.Context, c *call, args executeArgs) (any, error) {
		reply, err := c.execute(ctx, api.REPL{
			Pane: args.Pane, Kind: args.Kind, Command: args.Command, MaxLines: args.MaxLines, Wait: args.Timeout, Check: args.Check,
		})
		if ran, _ := reply.(api.Executed); err == nil && ran.Status == api.Failed {
			err = errors.New(ran.Reason)
		}
		return reply, err
	},
	failure: func(message string) any { return api.Executed{Status: api.Failed, Reason: message} },
}
