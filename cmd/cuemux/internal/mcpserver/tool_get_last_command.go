package mcpserver

import (
	"context"
	"time"

	"cuemux/orchestrator/api"
)

type lastCommandArgs struct {
	replArgs
	MaxLines int           `arg:"max_lines" default:"200" min:"1"`
	Wait     time.Duration `arg:"wait" help:"Seconds to wait while it is busy"`
}

var lastCommandTool = tool[lastCommandArgs]{
	name:        "get_last_command",
	description: "The last command in a REPL or shell, whoever typed it, and its output; both null when busy or there is none.",
	effect:      reads,
	run: func(ctx context.Context, c *call, args lastCommandArgs) (any, error) {
		last, err := ask(ctx, c, &api.LastCommand{REPL: api.REPL{Pane: args.Pane, Kind: args.Kind, MaxLines: args.MaxLines, Wait: args.Wait}})
		if err != nil {
			return nil, err
		}
		last.Status = ""
		return last, nil
	},
	failure: func(message string) any { return api.Executed{Reason: message} },
}
