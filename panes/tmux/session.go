package tmux

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The size of a task's terminal until a person attaches.
const (
	Columns = 120
	Rows    = 40
)

// sessionPrefix starts the names that cuemux chooses for sessions.
const sessionPrefix = "cuemux-"

// Session is the tmux session in which a project's tasks run. It is addressed by
// its exact name: after a restart of tmux, its id would be somebody else's.
type Session struct {
	Server Server
	Name   string
}

// SessionRequest describes a project's session.
type SessionRequest struct {
	Project string
	// Name is the user's choice, or "". An existing session of that name is used
	// as it is.
	Name string
	// FirstWindow is the program of the first window, with its arguments.
	FirstWindow []string
	// WorkersStatus is shell text that prints the workers' states, and takes --width.
	WorkersStatus string
}

// Target addresses the session in a tmux command.
func (s Session) Target() string { return "=" + s.Name + ":" }

// FindSession returns the project's session, and whether it exists.
func (s Server) FindSession(ctx context.Context, request SessionRequest) (session Session, exists bool, err error) {
	panes, err := s.Panes(ctx)
	if err != nil && !errors.Is(err, errNoServer) && !isEmptyServer(err) {
		return Session{}, false, err
	}
	taken := func(name string) bool {
		return slices.ContainsFunc(panes, func(p Pane) bool { return p.SessionName == name })
	}
	if request.Name != "" {
		name := sessionName(request.Name)
		return Session{s, name}, taken(name), nil
	}
	if at := slices.IndexFunc(panes, func(p Pane) bool { return p.Project == projectMark(request.Project) }); at >= 0 {
		return Session{s, panes[at].SessionName}, true, nil
	}
	name := sessionPrefix + sessionName(filepath.Base(request.Project))
	if taken(name) {
		name += fmt.Sprintf("-%.3x", sha256.Sum256([]byte(request.Project)))
	}
	for taken(name) { // tmux-resurrect brings sessions back by name, without their options
		name += "_"
	}
	return Session{s, name}, false, nil
}

// isEmptyServer recognises a server that is starting or ending.
func isEmptyServer(err error) bool {
	return slices.ContainsFunc([]string{"no current target", "server exited", "lost server"},
		func(text string) bool { return strings.Contains(err.Error(), text) })
}

// sessionName keeps only what every tmux stores and prints unchanged.
func sessionName(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, text)
}

// projectMark is a project's folder as its session's option holds it, without
// the characters that some versions of tmux escape when they print it.
func projectMark(project string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '$' || r == '\\' || r == unicode.ReplacementChar {
			return '_'
		}
		return r
	}, project)
}

// EnsureSession returns the project's session, starting it and tmux if needed.
func (s Server) EnsureSession(ctx context.Context, request SessionRequest) (Session, error) {
	var err error
	for range 3 { // another process may be making it, or the server just ending
		session, exists, findErr := s.FindSession(ctx, request)
		if findErr != nil {
			return session, explainMismatch(findErr)
		} else if exists {
			return session, nil
		}
		if err = session.create(ctx, request); err == nil || errors.Is(err, ErrNoAnswer) || errors.Is(err, ErrVersion) {
			return session, err
		}
	}
	return Session{}, explainMismatch(err)
}

// create sets the options in the same call, or destroy-unattached would end the
// session in between.
func (s Session) create(ctx context.Context, request SessionRequest) error {
	target := s.Target()
	open := slices.Concat([]Command{
		append(Command{"new-session", "-d", "-P", "-F", "#{pane_id} #{version}", "-s", s.Name, "-n", "dashboard", "-c", Literal(request.Project),
			"-x", strconv.Itoa(Columns), "-y", strconv.Itoa(Rows)}, request.FirstWindow...),
		{"set-option", "-t", target, "destroy-unattached", "off"},
		{"set-option", "-t", target, "@cuemux_project", projectMark(request.Project)},
		{"set-option", "-F", "-t", target, followedOption, "#{window_id}"},
	}, muteWindowHooks(target), s.statusLineCommands(), s.workersStatusCommands(request.WorkersStatus))
	printed, err := s.Server.openAndClaim(ctx, open, target+"=dashboard", func(pane string) []Command { return setRole(pane, Dashboard) })
	_, version, _ := strings.Cut(printed, " ")
	if tooOld(version) {
		// gotmux would hang here: such a server never closes a newer client's output.
		_, _ = s.Server.Run(ctx, Command{"kill-session", "-t", target})
		return fmt.Errorf("%w: cuemux needs 3.2a or later, and this is %s", ErrVersion, strings.TrimSpace(version))
	}
	return err
}

// AttachCommand returns what a person types to see the session.
func (s Session) AttachCommand(quote func(string) string) string {
	command := "tmux "
	if s.Server.Socket != "" && !isDefaultSocket(s.Server.Socket) {
		command += "-S " + quote(s.Server.Socket) + " "
	}
	return command + "attach -t " + quote(s.Name)
}
