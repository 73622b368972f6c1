package mcpserver

import (
	"context"
	"time"

	"cuemux/orchestrator"
	"cuemux/orchestrator/repl"
)

// replArgs names a REPL.
type replArgs struct {
	Pane string `arg:"pane" default:"0" help:"Task id, tmux target (%7, work:1.0) or pane index"`
	Kind string `arg:"kind" help:"Expected kind; optional"`
}

type replReadyArgs struct {
	replArgs
	// MaxLines has no effect: the cursor's line decides.
	MaxLines int           `arg:"max_lines" default:"50"`
	Wait     time.Duration `arg:"wait" help:"Seconds to wait for a prompt"`
}

type replReadiness struct {
	Kind    *string `json:"kind"`
	IsReady bool    `json:"is_ready"`
	Reason  string  `json:"reason,omitempty"`
}

var replReadyTool = tool[replReadyArgs]{
	name:        "is_repl_ready",
	description: "Whether a REPL or shell is at an empty prompt, and its kind (null when busy or unknown). execute_command checks this itself.",
	effect:      reads,
	run: func(ctx context.Context, s *services, args replReadyArgs) (any, error) {
		found, err := s.repls.Ready(ctx, repl.Request{Pane: args.Pane, Kind: args.Kind, Wait: args.Wait})
		if err != nil {
			return nil, err
		}
		reply := replReadiness{IsReady: found.Obstacle == nil}
		if found.Kind != "" {
			reply.Kind = &found.Kind
		}
		if found.Obstacle != nil {
			reply.Reason = orchestrator.Explain(ctx, found.Obstacle)
		}
		return reply, nil
	},
	failure: func(message string) any { return replReadiness{Reason: message} },
}
