package tmux

import (
	"context"
	"fmt"
	"time"

	"github.com/GianlucaP106/gotmux/gotmux"
)

// withGotmux adds a deadline to gotmux, and recovers from its panics on odd names. It
// serves only for calls that carry no user's text.
func (s Server) withGotmux(use func(*gotmux.Tmux) error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("tmux gave an unreadable reply: %v", cause)
			}
		}()
		client, err := gotmux.DefaultTmux()
		if s.Socket != "" {
			client, err = gotmux.NewTmux(s.Socket)
		}
		if err == nil {
			err = use(client)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(callLimit):
		return ErrNoAnswer
	}
}

// remove ends the session. gotmux can only start a tmux that is on PATH.
func (s Session) remove(ctx context.Context) error {
	if program, _ := Program(); !isOnPath(program) {
		_, err := s.Server.Run(ctx, Command{"kill-session", "-t", s.Target()})
		return err
	}
	return s.Server.withGotmux(func(client *gotmux.Tmux) error {
		_, err := client.Command("kill-session", "-t", s.Target())
		return err
	})
}
