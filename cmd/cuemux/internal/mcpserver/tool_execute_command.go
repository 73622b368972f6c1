package mcpserver

import (
	"context"
	"time"

	"cuemux/orchestrator/repl"
	"cuemux/prompts"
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

// replReply is a command and its output, both null where there is none.
type replReply struct {
	Status       repl.Status     `json:"status,omitempty"`
	LastCommand  *string         `json:"last_command"`
	Output       *string         `json:"output"`
	ExitCode     *int            `json:"exit_code,omitempty"`
	OmittedLines int             `json:"omitted_lines,omitempty"`
	OmittedChars int             `json:"omitted_chars,omitempty"`
	Debugger     bool            `json:"debugger,omitempty"`
	Exited       bool            `json:"exited,omitempty"`
	Kind         string          `json:"kind,omitempty"`
	Waiting      prompts.Waiting `json:"waiting,omitempty"`
	Unsent       string          `json:"unsent,omitempty"`
	UnsentLines  int             `json:"unsent_lines,omitempty"`
	Reason       string          `json:"reason,omitempty"`
}

func replReplyOf(r repl.Result) replReply {
	if r.Status == "" {
		return replReply{Reason: r.Reason}
	}
	return replReply{
		Status: r.Status, LastCommand: &r.Command, Output: &r.Output, OmittedLines: r.OmittedLines, OmittedChars: r.OmittedChars,
		Debugger: r.Debugger, Exited: r.Exited, Kind: r.Kind, Waiting: r.Asks, Unsent: r.Unsent, UnsentLines: r.UnsentLines,
		ExitCode: r.ExitCode, Reason: r.Reason,
	}
}

var executeTool = tool[executeArgs]{
	name: "execute_command",
	description: "Run a command in any REPL or shell; returns its output at the next prompt, and exit_code if a shell tells it. " +
		"Several lines run as from a file. status: ok, running (timed out), waiting (asks for input, or incomplete), error (nothing ran).",
	effect: acts,
	run: func(ctx context.Context, s *services, args executeArgs) (any, error) {
		result, err := s.repls.Execute(ctx, repl.Request{
			Pane: args.Pane, Kind: args.Kind, Command: args.Command, MaxLines: args.MaxLines, Wait: args.Timeout, Check: args.Check,
		})
		if err != nil {
			return nil, err
		}
		return replReplyOf(result), nil
	},
	failure: func(message string) any { return replReply{Status: "error", Reason: message} },
}
