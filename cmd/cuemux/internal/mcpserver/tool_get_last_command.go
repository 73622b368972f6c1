package mcpserver

import (
	"context"
	"time"

	"cuemux/orchestrator/repl"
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
	run: func(ctx context.Context, s *services, args lastCommandArgs) (any, error) {
		result, err := s.repls.Last(ctx, repl.Request{Pane: args.Pane, Kind: args.Kind, MaxLines: args.MaxLines, Wait: args.Wait})
		if err != nil {
			return nil, err
		}
		reply := replReplyOf(result)
		reply.Status = ""
		return reply, nil
	},
	failure: func(message string) any { return replReply{Reason: message} },
}
