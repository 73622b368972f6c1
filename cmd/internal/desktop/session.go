package desktop

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strconv"
	"strings"

	"cuemux/panes/proc"
	"cuemux/panes/tmux"
)

// Session is one terminal.
type Session struct {
	ID, Name, TTY string
	Columns, Rows int
	// Variables holds those that are not read from the terminal.
	Variables map[string]string
	Process   proc.Identity
	Pane      string
	Command   []string
}

// Start runs a program in a new terminal, which is in no tab yet.
func (s *State) Start(columns, rows int, dir string, command ...string) (*Session, error) {
	random := make([]byte, 16)
	_, _ = rand.Read(random)
	session := &Session{
		ID:   fmt.Sprintf("%X-%X-%X-%X-%X", random[:4], random[4:6], random[6:8], random[8:10], random[10:]),
		Name: "Default", Columns: columns, Rows: rows, Variables: map[string]string{}, Command: command,
	}
	start := tmux.Command{
		"new-session", "-d", "-P", "-F", "#{pane_id} #{pane_tty} #{pane_pid}",
		"-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows), "-c", tmux.Literal(dir), "env", "-i",
	}
	start = append(start, s.Env...)
	// The place in front of the id goes stale in iTerm2 too.
	start = append(start, "TERM=xterm-256color", "TERM_PROGRAM=iTerm.app", "ITERM_SESSION_ID=w0t0p0:"+session.ID)
	reply, err := s.terminals.Run(context.Background(), append(start, command...))
	if err != nil {
		return nil, err
	}
	var pid int
	if _, err := fmt.Sscan(reply, &session.Pane, &session.TTY, &pid); err != nil {
		return nil, fmt.Errorf("tmux answered %q: %w", reply, err)
	}
	// A program that has ended already leaves a session that closes at once.
	process, _ := proc.Get(pid)
	session.Process = process.Identity()
	return session, nil
}

// Write types into a session.
func (s *State) Write(session *Session, text string) error {
	return s.terminals.Write(context.Background(), tmux.WriteRequest{Pane: session.Pane, Text: text})
}

// Contents returns the text as iTerm2 gives it: the scrollback and every row of
// the screen, wrapped lines joined, and a space for the unused end of each.
func (s *State) Contents(session *Session) (string, error) {
	_, text, err := s.terminals.Capture(context.Background(), tmux.CaptureRequest{Pane: session.Pane, History: tmux.AllHistory, Join: true})
	return strings.ReplaceAll(text, "\n", " \n"), err
}

// Variable returns a session's variable, or "" if it is not set.
func (s *State) Variable(session *Session, name string) (string, error) {
	format := map[string]string{
		"path": "#{pane_current_path}", "terminalWindowName": "#{pane_title}", "applicationKeypad": "#{keypad_flag}",
	}[name]
	if format == "" {
		return session.Variables[name], nil
	}
	// has-session fails for a pane that is gone, which display-message does not.
	reply, err := s.terminals.Run(context.Background(),
		tmux.Command{"has-session", "-t", session.Pane}, tmux.Command{"display-message", "-p", "-t", session.Pane, format})
	value := strings.TrimSuffix(reply, "\n")
	if host, _ := os.Hostname(); value == host { // tmux's title until a program sets one
		value = ""
	}
	return value, err
}
