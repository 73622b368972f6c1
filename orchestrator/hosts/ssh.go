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
	"time"

	"cuemux/orchestrator/config"
	"cuemux/panes/shell"
)

// plainSession overrides what a person's config may set for their own logins,
// and would break a link or be set up twice. Sign-in settings are left alone.
// LogLevel keeps the messages that tell a refused sign-in from a host that is down.
// The options after IgnoreUnknown are new in OpenSSH 7.6 and 8.7, and older ones must pass over them.
var plainSession = []string{
	"-x", "-o", "ClearAllForwardings=yes", "-o", "PermitLocalCommand=no", "-o", "LogLevel=INFO",
	"-o", "IgnoreUnknown=*", "-o", "RemoteCommand=none", "-o", "StdinNull=no", "-o", "SessionType=default", "-o", "ForkAfterAuthentication=no",
}

const noAskpass = "SSH_ASKPASS_REQUIRE=never"

// sshCommand returns the command that runs remote, which the login shell there
// parses. ssh takes the first value of an option, so options win over plainSession.
func sshCommand(settings config.HostSettings, options []string, remote string) []string {
	return slices.Concat([]string{"ssh"}, options, plainSession, []string{"--", settings.SSH, remote})
}

// route returns the lines of ssh's configuration that say where a destination leads today. If ssh
// cannot tell, the connection that follows reports why.
func (h *Host) route(settings config.HostSettings) (lines string) {
	ctx, cancel := context.WithTimeout(h.set.life, h.set.local.Config.HostTimeout)
	defer cancel()
	ask := exec.CommandContext(ctx, "ssh", "-G", "--", settings.SSH)
	ask.WaitDelay = 100 * time.Millisecond
	configuration, _ := ask.Output()
	for line := range strings.Lines(string(configuration)) {
		if key, _, _ := strings.Cut(line, " "); slices.Contains([]string{"hostname", "user", "port", "proxyjump", "proxycommand"}, key) {
			lines += line
		}
	}
	return lines
}

// awaitsSignIn reports whether trying again would only be refused again, by way of a jump host. Its
// ssh does not inherit BatchMode, and sends empty passwords, for which the person could be locked out.
func (h *Host) awaitsSignIn(last error) bool {
	settings := h.Settings()
	if !errors.Is(last, errNeedsSignIn) || settings.SSH == "" || h.State() != Down {
		return false
	}
	masters, _, _ := h.signIns(settings)
	return len(masters) == 0 && strings.Contains(h.route(settings), "\nproxy")
}

// signIns returns the sockets of the ControlMasters that our sign-ins have left, and
// the socket for the next one. Their names hold the route, since ssh would use a
// master even after its alias has been pointed at another machine.
func (h *Host) signIns(settings config.HostSettings) (live []string, free string, err error) {
	const most = 16
	route := h.route(settings)
	for n := range most {
		switch socket, err := h.set.local.Config.Home.ControlSocket(fmt.Sprint(settings.SSH, "\n", route, n)); {
		case err != nil:
			return nil, "", err
		case isListening(socket):
			live = append(live, socket)
		case free == "":
			free = socket
		}
	}
	if free == "" {
		err = fmt.Errorf("its %d connections are all in use; end some agents, or raise MaxSessions there", most)
	}
	return live, free, err
}

// via returns the options that use a ControlMaster's socket. ssh expands % in its path.
func via(socket string) []string { return []string{"-S", strings.ReplaceAll(socket, "%", "%%")} }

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
	_, socket, err := h.signIns(settings)
	return sshCommand(settings, append([]string{
		"-T", "-o", "ControlMaster=auto", "-o", "ControlPersist=12h", "-o", "ServerAliveInterval=15",
	}, via(socket)...), "true"), err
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
	// The script has no $0 or $@, which the login shell of `sudo -i` would expand.
	argv := []string{"sh", "-c", "cd " + shell.Word(l.Project) + " && exec " + quoted(append([]string{l.Program}, args...))}
	settings := h.Settings()
	if settings.SSH != "" {
		options := []string{"-t", "-o", "ControlMaster=no", "-o", "LogLevel=ERROR"}
		if masters, _, _ := h.signIns(settings); len(masters) > 0 {
			options = append(options, via(masters[len(masters)-1])...) // the newest has the most room
		}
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
