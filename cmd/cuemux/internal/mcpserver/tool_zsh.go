package mcpserver

import (
	"context"
	"time"

	"cuemux/orchestrator"
)

type zshArgs struct {
	Command     string         `arg:"command,required"`
	Timeout     time.Duration  `arg:"timeout" help:"Seconds until it is killed (default 120, at most 600)"`
	YieldAfter  *time.Duration `arg:"yield_after" help:"Seconds to wait before returning RUNNING (default 2, or 30 with wait_for). Raise it for a build or test run"`
	Description string         `arg:"description" help:"A few words for the person watching"`
	PTY         bool           `arg:"pty" help:"Give it a terminal, for REPLs and full-screen programs. Password prompts work without"`
	Cwd         string         `arg:"cwd"`
	Env         []string       `arg:"env" help:"NAME=value entries"`
	Stdin       *string        `arg:"stdin" help:"Text to feed it, then end of file"`
	Session     string         `arg:"session" help:"Any name. Folder, variables, functions and aliases carry to the next command with that name"`
	Background  bool           `arg:"background" help:"No timeout: for servers, watchers and REPLs"`
	WaitFor     string         `arg:"wait_for" help:"Regex: return as soon as the output matches"`
	MaxOutput   int            `arg:"max_output" min:"1" help:"Characters (default 30000); beyond it, head and tail are kept"`
}

var zshTool = tool[zshArgs]{
	name: "zsh",
	description: "Run a command as `zsh -c` would, in its own tmux pane that a person can watch. " +
		"Returns when it ends, waits for input, matches wait_for, or after yield_after: its output, then " +
		"[COMPLETED task_id=… exit=N] or [RUNNING task_id=… waiting=input|password|confirm|repl|pager|fullscreen]. " +
		"While RUNNING, wait with zsh_poll and answer with zsh_send. The whole output is kept for zsh_read, so no need for head or tail.",
	effect:  acts,
	failure: func(message string) any { return failedReply("", message) },
	run: func(ctx context.Context, s *services, args zshArgs) (any, error) {
		poll, err := newPoll(args.YieldAfter, args.WaitFor, args.MaxOutput)
		if err != nil {
			return nil, err
		}
		return replyOrFailure(s.tasks.Run(ctx, orchestrator.Command{
			Text: args.Command, Description: args.Description, Timeout: args.Timeout, Background: args.Background,
			PTY: args.PTY, Dir: args.Cwd, Env: args.Env, Stdin: args.Stdin, Session: args.Session,
		}, poll))
	},
}
