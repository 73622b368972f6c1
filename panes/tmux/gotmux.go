package tmux

import (
	"errors"
	"fmt"
	"time"

	"github.com/GianlucaP106/gotmux/gotmux"
)

var errTooOld = errors.New("cuemux needs tmux 3.2a or later")

// withGotmux contains gotmux, which has no deadline and panics on odd names. It
// serves only for calls that carry no user's text.
func (s Server) withGotmux(use func(*gotmux.Tmux) error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("tmux gave an unreadable reply: %v", cause)
			}
		}()
		client, err := gotmux.NewTmux(s.Socket)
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

// checkVersion fails only for a running server that is known to be too old.
func (s Server) checkVersion() error {
	err := s.withGotmux(func(client *gotmux.Tmux) error {
		info, err := client.GetServerInformation()
		if err == nil && tooOld(info.Version) {
			return fmt.Errorf("%w, and this is %s", errTooOld, info.Version)
		}
		return err
	})
	if errors.Is(err, errTooOld) {
		return err
	}
	return nil
}

// tooOld takes a version that is no number, such as "next-3.7", for a new one.
func tooOld(version string) bool {
	var major, minor int
	n, _ := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return n == 2 && (major < 3 || major == 3 && minor < 2)
}

// Remove ends the session.
func (s Session) Remove() error {
	return s.Server.withGotmux(func(client *gotmux.Tmux) error {
		_, err := client.Command("kill-session", "-t", s.Target())
		return err
	})
}
