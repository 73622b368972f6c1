package tmux

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
)

var (
	// ErrPaneDead means that nothing was typed, because the pane's program has exited.
	ErrPaneDead = errors.New("its program has exited")
	// ErrInputOff means that nothing was typed, because tmux drops the pane's input.
	ErrInputOff = errors.New("its input is switched off (`tmux select-pane -e` switches it on)")
)

// WriteRequest is input for the program in a pane.
type WriteRequest struct {
	Pane string
	// Text arrives byte for byte: Return is "\r".
	Text string
	// Paste wraps the text in paste brackets, if the program has asked for them.
	Paste bool
}

// Write types into one pane. It goes through a paste buffer, since send-keys
// drops a final ";", refuses long text, is caught by copy mode and reaches
// synchronized sibling panes. Only a Paste makes the pane leave copy mode, in
// which tmux would drop the brackets.
func (s Server) Write(ctx context.Context, request WriteRequest) error {
	return s.write(ctx, request)
}

// write runs the commands in first just before the text arrives, in the same call.
func (s Server) write(ctx context.Context, request WriteRequest, first ...Command) error {
	if request.Text == "" {
		return nil
	}
	buffer := "cuemux-" + rand.Text()
	commands := append([]Command{{"load-buffer", "-b", buffer, "-"}}, first...)
	if request.Paste {
		commands = append(commands, Command{"copy-mode", "-q", "-t", request.Pane})
	}
	refusal, err := s.feed(ctx, request.Text, append(commands, pasteCommand(request, buffer))...)
	switch strings.TrimSpace(refusal) {
	case "dead":
		err = fmt.Errorf("nothing was typed into pane %s: %w", request.Pane, ErrPaneDead)
	case "off":
		err = fmt.Errorf("nothing was typed into pane %s: %w", request.Pane, ErrInputOff)
	}
	if err != nil {
		// save-buffer fails if the buffer is gone. Old versions would then delete the person's latest.
		_, _ = s.Run(context.WithoutCancel(ctx), Command{"save-buffer", "-b", buffer, os.DevNull}, Command{"delete-buffer", "-b", buffer})
	}
	return err
}

// pasteCommand pastes the buffer unchanged, or prints "dead" or "off". The server
// makes both choices, so they cost no further call and cannot be out of date.
//
// From 3.7 on, tmux turns control bytes into text such as "^[" unless it is given
// -S, which older versions refuse. The variable bracket_paste_flag is as new as
// that flag. Before 3.4, pasting into a dead pane crashes the server.
func pasteCommand(request WriteRequest, buffer string) Command {
	paste := Command{"paste-buffer", "-d", "-r", "-b", buffer, "-t", request.Pane}
	if request.Paste {
		paste = append(paste, "-p")
	}
	return ifFormat(request.Pane, "#{||:#{pane_dead},#{pane_input_off}}",
		Command{"display-message", "-p", "-t", request.Pane, "#{?pane_dead,dead,off}"},
		ifFormat(request.Pane, "#{!=:#{bracket_paste_flag},}", append(paste, "-S"), paste))
}
