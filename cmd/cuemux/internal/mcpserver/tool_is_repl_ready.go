package mcpserver

import (
	"context"
	"time"

	"cuemux/orchestrator/api"
)

// replArgs names a REPL.
type replArgs struct {
	Pane string `arg:"pane" help:"Task id, tmux target (%7, work:1.0) or index in your own window"`
	Kind string `arg:"kind" help:"Expected kind; optional"`
}

type replReadyArgs struct {
	replArgs
	// MaxLines has no effect: the cursor's line decides.
	MaxLines int           `arg:"max_lines" default:"50"`
	Wait     time.Duration `arg:"wait" help:"Seconds to wait for a prompt"`
}

var replReadyTool = tool[replReadyArgs]{
	name:        "is_repl_ready",
	description: "Whether a REPL or shell is at an empty prompt, and its kind (null when busy or unknown). execute_command checks this itself.",
	effect:      reads,
	run: func(ctx context.Context, c *call, args replReadyArgs) (any, error) {
		return relay(ctx, c, &api.CheckREPL{REPL: api.REPL{Pane: args.Pane, Kind: args.Kind, Wait: args.Wait}})
	},
	failure: func(message string) any { return api.Readiness{Reason: message} },
}
