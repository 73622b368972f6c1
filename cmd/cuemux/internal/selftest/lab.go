package selftest

import (
	"context"
	"fmt"
	"os"
	"strings"

	"cuemux/cmd/internal/mcpclient"
	"cuemux/cmd/internal/sandbox"
	"cuemux/panes/tmux"
)

// lab is the private world that all checks share.
type lab struct {
	*sandbox.Sandbox
	tmux tmux.Server
	// noTmux is why the tmux server could not be started, or nil.
	noTmux error
	client *mcpclient.Client
}

func newLab(ctx context.Context, shellName string) (*lab, error) {
	box, err := sandbox.New()
	if err != nil {
		return nil, err
	}
	l := &lab{Sandbox: box, tmux: tmux.Server{Socket: box.Socket}}
	l.Setenv("CUEMUX_SHELL", shellName)
	l.Setenv("CUEMUX_NOTIFY", "off")
	l.Setenv("CUEMUX_EVIDENCE", os.Getenv("CUEMUX_EVIDENCE"))
	if l.noTmux = l.startTmux(); l.noTmux == nil {
		l.Setenv("CUEMUX_BACKEND", "tmux") // a silent fall-back would hide a fault
	} else {
		l.Setenv("CUEMUX_BACKEND", "pty")
	}
	if l.client, err = l.serve(ctx, "agent"); err != nil {
		_ = box.Remove()
		return nil, err
	}
	return l, nil
}

// startTmux reads no config file, whose plugins might restore or save sessions.
func (l *lab) startTmux() error {
	program, err := tmux.Program()
	if err != nil {
		return err
	}
	l.Setenv("CUEMUX_TMUX", program)
	args := append([]string{"-f", os.DevNull}, l.tmux.Args(tmux.Command{"start-server"}, tmux.Command{"set-option", "-s", "exit-empty", "off"})...)
	if out, err := l.Command(program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, strings.TrimSpace(string(out)))
	}
	return nil
}

func (l *lab) serve(ctx context.Context, preset string) (*mcpclient.Client, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	client, err := mcpclient.StartAs(ctx, l.Command(program, "serve", "--preset", preset), mcpclient.Identity{Name: "cuemux-self-test"})
	if err != nil {
		return nil, fmt.Errorf("the server did not start: %w", err)
	}
	return client, nil
}

func (l *lab) remove() {
	l.client.Kill()
	_ = l.Remove()
}
