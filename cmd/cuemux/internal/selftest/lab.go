package selftest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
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
	// program is this binary, and onlyShell the person's CUEMUX_SHELL.
	program, onlyShell string
	client             *mcpclient.Client
}

func newLab(ctx context.Context, shellName string) (*lab, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	box, err := sandbox.New()
	if err != nil {
		return nil, err
	}
	l := &lab{Sandbox: box, tmux: tmux.Server{Socket: box.Socket}, program: program, onlyShell: shellName}
	l.Setenv("CUEMUX_SHELL", shellName)
	l.Setenv("TMPDIR", box.Root) // where confined commands get their temporary folders
	l.Setenv("CUEMUX_EVIDENCE", os.Getenv("CUEMUX_EVIDENCE"))
	if l.noTmux = l.startTmux(); l.noTmux == nil {
		l.Setenv("CUEMUX_BACKEND", "tmux") // a silent fall-back would hide a fault
	} else {
		l.Setenv("CUEMUX_BACKEND", "pty")
	}
	if l.client, err = l.serve(ctx, l.Work); err != nil {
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

// command prepares a program to run in a folder, with more variables than the lab's.
func (l *lab) command(dir string, env []string, program string, arguments ...string) *exec.Cmd {
	cmd := l.Command(program, arguments...)
	cmd.Dir, cmd.Env = dir, slices.Concat(cmd.Env, env)
	return cmd
}

func (l *lab) serve(ctx context.Context, project string, env ...string) (*mcpclient.Client, error) {
	client, err := mcpclient.StartAs(ctx, l.command(project, env, l.program, "serve"), mcpclient.Identity{Name: "cuemux-self-test"})
	if err != nil {
		return nil, fmt.Errorf("the server did not start: %w", err)
	}
	return client, nil
}

func (l *lab) remove() {
	l.client.Kill()
	_ = l.Remove()
}
