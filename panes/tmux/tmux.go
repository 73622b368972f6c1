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
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// callLimit bounds a call, so that a stopped tmux hangs nobody.
const callLimit = 5 * time.Second

var (
	// ErrNotInstalled means that there is no tmux on PATH.
	ErrNotInstalled = errors.New("tmux is not installed")
	// errNoServer means that no tmux server listens on the socket.
	errNoServer = errors.New("no tmux server is running")
	// ErrNoAnswer means that the server is there but stopped or stuck.
	ErrNoAnswer = errors.New("tmux does not answer")
)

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
	limited, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	call := exec.CommandContext(limited, "tmux", s.Args(commands...)...)
	var stdout, stderr bytes.Buffer
	call.Stdout, call.Stderr = &stdout, &stderr
	if stdin != "" {
		call.Stdin = strings.NewReader(stdin)
	}
	call.Dir, call.Env = "/", personsEnv(os.Environ())
	// A signal to our process group must not cut a call in half.
	call.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// A stopped server holds the client's pipes open after the client is killed.
	call.WaitDelay = time.Second
	err := call.Run()
	message := strings.TrimSpace(stderr.String())
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", ErrNotInstalled
	case strings.HasPrefix(message, "no server running"),
		strings.HasPrefix(message, "error connecting") && strings.Contains(message, "No such file"):
		return "", errNoServer
	case strings.HasPrefix(message, "error creating"): // tmux exits with 0 after this
		return "", fmt.Errorf("tmux: %s", message)
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", fmt.Errorf("%w within %s", ErrNoAnswer, callLimit)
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

// Literal escapes text for an argument that tmux expands as a format. A run of
// "#" before "[" is the one form that tmux copies without unescaping.
func Literal(text string) string {
	var out strings.Builder
	for i := range len(text) {
		out.WriteByte(text[i])
		if text[i] == '#' && !strings.HasPrefix(strings.TrimLeft(text[i:], "#"), "[") {
			out.WriteByte('#')
		}
	}
	return out.String()
}

// personsEnv keeps what a login gives a person and drops the agent's own
// variables. A call may start the server, whose environment every later window
// of the person's would inherit.
func personsEnv(environ []string) []string {
	var kept []string
	for _, entry := range environ {
		name, _, _ := strings.Cut(entry, "=")
		switch name {
		case "HOME", "USER", "LOGNAME", "PATH", "SHELL", "LANG", "LANGUAGE", "TZ", "TERM", "TERMINFO", "TERMINFO_DIRS",
			"TMPDIR", "TMUX_TMPDIR", "DISPLAY", "WAYLAND_DISPLAY", "SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS",
			"EDITOR", "VISUAL", "ZDOTDIR", "LD_LIBRARY_PATH", "__CF_USER_TEXT_ENCODING":
			kept = append(kept, entry)
		default:
			if strings.HasPrefix(name, "LC_") || strings.HasPrefix(name, "XDG_") {
				kept = append(kept, entry)
			}
		}
	}
	return kept
}
