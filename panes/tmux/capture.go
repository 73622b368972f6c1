package tmux

import (
	"context"
	"strconv"
)

// AllHistory asks Capture for a pane's whole history.
const AllHistory = -1

// CaptureRequest says what to read of a pane.
type CaptureRequest struct {
	Pane string
	// History is how many lines above the screen to include, or AllHistory.
	History int
	// Join undoes wrapping and keeps trailing spaces.
	Join bool
	// Styles keeps colours and attributes as escape codes.
	Styles bool
}

func (r CaptureRequest) command() Command {
	command := Command{"capture-pane", "-p", "-t", r.Pane}
	if r.History == AllHistory {
		command = append(command, "-S", "-")
	} else if r.History > 0 {
		command = append(command, "-S", strconv.Itoa(-r.History))
	}
	if r.Join {
		command = append(command, "-J")
	}
	if r.Styles {
		command = append(command, "-e")
	}
	return command
}

// Capture returns a pane and its text, both from the same moment.
func (s Server) Capture(ctx context.Context, request CaptureRequest) (Pane, string, error) {
	// display-message succeeds for any target; capture-pane then fails for a bad one.
	reply, err := s.Run(ctx, Command{"display-message", "-p", "-t", request.Pane, paneFormat()}, request.command())
	if err != nil {
		return Pane{}, "", err
	}
	return cutPane(reply)
}
