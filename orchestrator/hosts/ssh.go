package hosts

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"

	"cuemux/orchestrator/config"
	"cuemux/panes/shell"
)

// plainSession overrides what a person's config may set for their own logins,
// and would break a link or be set up twice. Sign-in settings are left alone.
var plainSession = []string{"-x", "-o", "RemoteCommand=none", "-o", "ClearAllForwardings=yes", "-o", "PermitLocalCommand=no"}

const noAskpass = "SSH_ASKPASS_REQUIRE=never"

// sshCommand returns the command that runs remote, which the login shell there parses.
func sshCommand(settings config.HostSettings, options []string, remote string) []string {
	return slices.Concat([]string{"ssh"}, plainSession, options, []string{"--", settings.SSH, remote})
}

// viaSignIn returns the options that use the ControlMaster of our sign-in, if
// there is one. Without them ssh uses the person's own.
func (h *Host) viaSignIn(settings config.HostSettings) []string {
	if socket, err := h.controlSocket(settings); err == nil && isListening(socket) {
		return []string{"-S", escapeTokens(socket)}
	}
	return nil
}

func (h *Host) controlSocket(settings config.HostSettings) (string, error) {
	return h.set.local.Config.Home.ControlSocket(settings.SSH)
}

func escapeTokens(path string) string { return strings.ReplaceAll(path, "%", "%%") }

func isListening(socket string) bool {
	conn, err := net.Dial("unix", socket)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// signInCommand returns an ssh that may ask questions, and leaves a ControlMaster
// behind, so that no later link has to ask.
func (h *Host) signInCommand() ([]string, error) {
	settings := h.Settings()
	socket, err := h.controlSocket(settings)
	return sshCommand(settings, []string{
		"-T", "-o", "ControlMaster=auto", "-o", "ControlPersist=12h", "-o", "ServerAliveInterval=15", "-S", escapeTokens(socket),
	}, "true"), err
}

// SignInHere connects, and lets ssh ask its questions in this process's terminal.
func (h *Host) SignInHere(ctx context.Context) error {
	if _, err := h.connect(ctx); !errors.Is(err, errNeedsSignIn) || h.Settings().SSH == "" {
		return err
	}
	argv, err := h.signInCommand()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the sign-in to host %s failed (ssh: %w)", h.Name, err)
	}
	_, err = h.connect(ctx)
	return err
}

// Interactive returns the command that runs cuemux on the host, in its project's
// folder and with this terminal.
func (h *Host) Interactive(ctx context.Context, args ...string) ([]string, error) {
	l, err := h.connectQuietly(ctx)
	if err != nil {
		return nil, err
	}
	argv := append([]string{"sh", "-c", `cd "$0" && exec "$@"`, l.Project, l.Program}, args...)
	settings := h.Settings()
	if settings.SSH != "" {
		options := append(h.viaSignIn(settings), "-t", "-o", "ControlMaster=no", "-o", "LogLevel=ERROR")
		return sshCommand(settings, options, quoted(argv)), nil
	}
	// docker, podman and kubectl give a terminal only when asked. Other prefixes pass ours on.
	prefix := slices.Clone(settings.Command)
	if at := slices.IndexFunc(prefix, func(arg string) bool { return arg == "-i" || arg == "--interactive" || arg == "--stdin" }); at > 0 &&
		slices.Contains(prefix[:at], "exec") {
		prefix = slices.Insert(prefix, at, "-t")
	}
	return append(prefix, argv...), nil
}

func quoted(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = shell.Word(arg)
	}
	return strings.Join(words, " ")
}
