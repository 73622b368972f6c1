package mcpserver

import (
	"context"
	"time"

	"cuemux/orchestrator/api"
)

type zshArgs struct {
	Command     string         `arg:"command,required"`
	Timeout     time.Duration  `arg:"timeout" help:"Seconds until it is killed (default {timeout}); also the wait"`
	YieldAfter  *time.Duration `arg:"yield_after" help:"Seconds to wait before returning RUNNING (default {start_wait})"`
	Description string         `arg:"description" help:"A few words for the person watching"`
	PTY         bool           `arg:"pty" help:"Output to a terminal too, for editors and full-screen programs. Not needed for prompts"`
	Cwd         string         `arg:"cwd"`
	Env         []string       `arg:"env" help:"NAME=value"`
	Stdin       *string        `arg:"stdin" help:"Text, then EOF"`
	Session     string         `arg:"session" help:"Any name: folder, variables and functions carry to its next command"`
	Shell       string         `arg:"shell" enum:"zsh,bash,sh"`
	Background  bool           `arg:"background" help:"No timeout: for servers and REPLs"`
	WaitFor     string         `arg:"wait_for" help:"Return once output matches this regex"`
	WaitPort    int            `arg:"wait_port" min:"0" help:"Or once this TCP port listens"`
	Settle      time.Duration  `arg:"settle" help:"Or once output pauses this many seconds"`
	MaxOutput   int            `arg:"max_output" min:"1" help:"Bytes (default 30000)"`
	Wake        *bool          `arg:"wake" help:"false: never wake you for it"`
	Unconfined  bool           `arg:"unconfined" listed:"sandbox" help:"Outside the sandbox, if the person approves"`
	Host        string         `arg:"host" listed:"hosts" help:"Another machine: {hosts}. Ids come back as ID@host and work in every tool"`
}

var zshTool = tool[zshArgs]{
	name: "zsh",
	description: "Run a bash (or zsh) shell command in a terminal that a person can watch. {folder} Returns when it ends or asks for input: its output, then " +
		"[COMPLETED task_id=… exit=N] or [RUNNING task_id=… waiting=…]. " +
		"Long output is cut to head, failures and tail and kept for zsh_read, so do not pipe to head or tail.",
	effect:  acts,
	failure: func(message string) any { return failedReply("", message) },
	run: func(ctx context.Context, c *call, args zshArgs) (any, error) {
		return c.replyOrFailure(c.run(ctx, &api.Run{
			Command: api.Command{
				Text: args.Command, Description: args.Description, Timeout: args.Timeout, Background: args.Background,
				PTY: args.PTY, Dir: args.Cwd, Env: args.Env, Stdin: args.Stdin, Session: args.Session, Shell: args.Shell,
				Unconfined: args.Unconfined, NoWake: args.Wake != nil && !*args.Wake,
			},
			Wait: api.Wait{For: args.YieldAfter, Pattern: args.WaitFor, Port: args.WaitPort, Settle: args.Settle, MaxOutput: args.MaxOutput},
		}))
	},
}
