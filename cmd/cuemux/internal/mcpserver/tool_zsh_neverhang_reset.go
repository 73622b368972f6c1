package mcpserver

import (
	"context"
	"fmt"
	"strings"

	"cuemux/orchestrator/api"
)

type neverhangResetArgs struct {
	Command string `arg:"command"`
}

var neverhangResetTool = tool[neverhangResetArgs]{
	name:        "zsh_neverhang_reset",
	description: "Unblock one command that NEVERHANG refuses, or all.",
	effect:      adjusts,
	failure:     failedOutcome,
	run: func(ctx context.Context, c *call, args neverhangResetArgs) (any, error) {
		command := strings.TrimSpace(args.Command)
		reset, err := ask(ctx, c, &api.ResetCircuit{Command: command})
		message := fmt.Sprintf("Circuit breaker reset to CLOSED state (patterns cleared: %d)", reset.Count)
		switch {
		case err != nil:
			return nil, err
		case reset.Unsaved != "":
			message += ", but in this server only: " + reset.Unsaved
		case reset.Count == 0 && command != "":
			message = "That command's circuit was already CLOSED; zsh_neverhang_status lists the others"
		}
		return outcome{Success: true, Message: message}, nil
	},
}
