package desktop

import (
	"context"
	"crypto/rand"
	"fmt"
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

// Shown is what iTerm2 reads from a terminal.
type Shown struct {
	// Contents is the scrollback and every row of the screen, with wrapped lines
	// joined and a space for the unused end of each.
	Contents  string
	Variables map[string]string
}

// Read returns what a session's terminal shows.
func (s *State) Read(session *Session) (Shown, error) {
	if shown, ok := s.seen[session.ID]; ok {
		return shown, nil
	}
	// tmux's title is the host's name until a program sets one.
	const format = "#{?#{==:#{pane_title},#{host}},,#{pane_title}}\n#{pane_current_path}\n#{keypad_flag}"
	reply, err := s.terminals.Run(context.Background(), tmux.Command{"display-message", "-p", "-t", session.Pane, format},
		tmux.Command{"capture-pane", "-p", "-J", "-S", "-", "-t", session.Pane})
	if err != nil {
		return Shown{}, err
	}
	parts := strings.SplitN(reply, "\n", 4)
	shown := Shown{
		Contents:  strings.ReplaceAll(parts[3], "\n", " \n"),
		Variables: map[string]string{"terminalWindowName": parts[0], "path": parts[1], "applicationKeypad": parts[2]},
	}
	if s.seen != nil {
		s.seen[session.ID] = shown
	}
	return shown, nil
}
