package mcpserver

import (
	"context"
	"fmt"
	"strings"
)

type neverhangResetArgs struct {
	Command string `arg:"command"`
}

var neverhangResetTool = tool[neverhangResetArgs]{
	name:        "zsh_neverhang_reset",
	description: "Unblock one command that NEVERHANG refuses, or all.",
	effect:      adjusts,
	failure:     failedOutcome,
	run: func(_ context.Context, s *services, args neverhangResetArgs) (any, error) {
		command := strings.TrimSpace(args.Command)
		count, err := s.tasks.Memory().Reset(command)
		message := fmt.Sprintf("Circuit breaker reset to CLOSED state (patterns cleared: %d)", count)
		switch {
		case err != nil:
			message += fmt.Sprintf(", but in this server only: %v", err)
		case count == 0 && command != "":
			message = "That command's circuit was already CLOSED; zsh_neverhang_status lists the others"
		}
		return outcome{Success: true, Message: message}, nil
	},
}
