package tmux

import (
	"context"
	"crypto/rand"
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
	paste := Command{"paste-buffer", "-d", "-r", "-b", buffer, "-t", request.Pane}
	if request.Paste {
		commands = append(commands, Command{"copy-mode", "-q", "-t", request.Pane})
		paste = append(paste, "-p")
	}
	_, err := s.feed(ctx, request.Text, append(commands, paste)...)
	if err != nil {
		_, _ = s.Run(context.WithoutCancel(ctx), Command{"delete-buffer", "-b", buffer})
	}
	return err
}
