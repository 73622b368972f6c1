package tmux

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Encloses reports whether this process was started from one of the server's
// panes or popups.
func (s Server) Encloses() bool {
	socket, _ := parseTMUX(os.Getenv("TMUX"))
	if socket == "" || s.Socket == "" {
		return socket != "" && isDefaultSocket(socket)
	}
	enclosing, err := os.Stat(socket)
	own, ownErr := os.Stat(s.Socket)
	return err == nil && ownErr == nil && os.SameFile(enclosing, own)
}

// LatestSession returns the session, of any project, that a task last wrote in.
func (s Server) LatestSession(ctx context.Context) (session Session, found bool) {
	panes, _ := s.Panes(ctx)
	panes = slices.DeleteFunc(panes, func(p Pane) bool { return p.Role != Runner })
	if len(panes) == 0 {
		return Session{}, false
	}
	return Session{s, slices.MaxFunc(panes, func(a, b Pane) int { return cmp.Compare(a.activity, b.activity) }).SessionName}, true
}

// selectPane returns the commands that select a pane and stop the view from following new tasks.
// If the pane shows a question, following resumes once that is answered. For a session it returns
// none.
func selectPane(target string) []Command {
	if !strings.HasPrefix(target, "%") {
		return nil
	}
	return []Command{{"select-window", "-t", target}, {"select-pane", "-t", target},
		{"set-option", "-qF", "-t", target, followedOption, when(isAsking, "#{window_id}", "")},
		{"set-option", "-q", "-t", target, chosenOption, strconv.FormatInt(time.Now().UnixMilli(), 10)}}
}

// Attach returns the command that shows a pane or a session in the caller's
// terminal, which the server must not enclose.
func (s Server) Attach(target string) *exec.Cmd {
	program, err := Program()
	attach := exec.Command(program, s.Args(append(selectPane(target), Command{"attach-session", "-t", target})...)...)
	attach.Err = err
	attach.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "TMUX=") })
	return attach
}

// Switch moves the client that shows this process to a pane or a session.
func (s Server) Switch(ctx context.Context, target string) error {
	commands := selectPane(target)
	client, err := s.ownClient(ctx)
	if client.TTY != "" {
		commands = append(commands, Command{"switch-client", "-c", client.TTY, "-t", target})
	}
	if len(commands) > 0 && err == nil {
		_, err = s.Run(ctx, commands...)
	}
	return err
}

// Dismiss moves the client that shows this process back to its previous session,
// or detaches it if there is none.
func (s Server) Dismiss(ctx context.Context) error {
	client, err := s.ownClient(ctx)
	if client.TTY == "" {
		return err
	}
	if _, err = s.Run(ctx, Command{"switch-client", "-c", client.TTY, "-l"}); err != nil {
		_, err = s.Run(ctx, Command{"detach-client", "-t", client.TTY})
	}
	return err
}

// ownClient returns the client last used of those that show this process's
// session, if any. Left to itself, tmux would pick somebody else's.
func (s Server) ownClient(ctx context.Context) (Client, error) {
	enclosing := os.Getenv("TMUX") // ends in the session's id, which is all that a popup knows
	clients, err := s.listClients(ctx, "-t", cmp.Or(os.Getenv("TMUX_PANE"), "$"+enclosing[strings.LastIndexByte(enclosing, ',')+1:]))
	if len(clients) == 0 {
		return Client{}, err
	}
	return clients[0], err
}
