// Package tmux is the one caller of tmux.
//
// Each call is one short-lived tmux process with a deadline, and several
// commands can share a call. Control mode is never used: clients that come and
// go in it crash the server, and count as the person's current client.
//
// Arguments reach tmux unchanged. Where tmux expands one as a format (window
// names, folders), wrap users' text in [Literal]. Act on ids such as %7, since
// names match by prefix.
package tmux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

var (
	// ErrNotInstalled means that there is no tmux on PATH or in the usual folders.
	ErrNotInstalled = errors.New("tmux is not installed")
	// errNoServer means that no tmux server listens on the socket.
	errNoServer = errors.New("no tmux server is running")
	// ErrNoAnswer means that the server is there but stopped or stuck.
	ErrNoAnswer = errors.New("tmux does not answer")
)

// IsGone reports whether a call failed because its pane, or all of tmux, is gone.
func IsGone(err error) bool {
	return err != nil && (errors.Is(err, errNoServer) || isEmptyServer(err) || strings.Contains(err.Error(), "can't find pane"))
}

// Command is one tmux command with its arguments.
type Command []string

// Server is a tmux server, running or not. The zero value is the default one.
type Server struct {
	// Socket is the server's socket path; "" leaves it to tmux.
	Socket string
}

// Run runs the commands in one call and returns what they printed. tmux stops
// at the first that fails.
func (s Server) Run(ctx context.Context, commands ...Command) (string, error) {
	return s.feed(ctx, "", commands...)
}

// feed is Run with standard input, for load-buffer.
func (s Server) feed(ctx context.Context, stdin string, commands ...Command) (string, error) {
	program, err := Program()
	if err != nil {
		return "", err
	}
	limited, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	call := exec.CommandContext(limited, program, s.Args(commands...)...)
	var stdout, stderr bytes.Buffer
	call.Stdout, call.Stderr = &stdout, &stderr
	if stdin != "" {
		call.Stdin = strings.NewReader(stdin)
	}
	call.Dir, call.Env = "/", environFor(program)
	// A signal to our process group must not cut a call in half.
	call.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// A stopped server holds the client's pipes open after the client is killed.
	call.WaitDelay = time.Second
	if err = call.Start(); err == nil {
		go s.limitCall(limited, call.Process.Pid, giveUp)
		err = call.Wait()
	}
	message := strings.TrimSpace(stderr.String())
	switch {
	case strings.HasPrefix(message, "no server running"):
		return "", errNoServer
	case strings.HasPrefix(message, "error connecting") && strings.Contains(message, "No such file"):
		return "", s.explainMissingSocket()
	case strings.HasPrefix(message, "error creating"): // tmux exits with 0 after this
		return "", fmt.Errorf("tmux: %s", message)
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", context.Cause(limited)
	case message != "":
		return stdout.String(), fmt.Errorf("tmux: %s", message)
	}
	return stdout.String(), fmt.Errorf("tmux: %w", err)
}

// Args returns the arguments that make the tmux program run the commands.
func (s Server) Args(commands ...Command) []string {
	args := []string{"-u"} // or tmux prints "_" for all but ASCII in the C locale
	if s.Socket != "" {
		args = append(args, "-S", s.Socket)
	}
	for i, command := range commands {
		if i > 0 {
			args = append(args, ";")
		}
		for _, arg := range command {
			if head, ends := strings.CutSuffix(arg, ";"); ends {
				arg = head + `\;`
			}
			args = append(args, arg)
		}
	}
	return args
}
