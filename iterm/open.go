package iterm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"cuemux/panes/shell"
	"cuemux/store"
)

// OpenRequest describes a new tab.
type OpenRequest struct {
	// Command is the program and its arguments, which arrive unchanged.
	Command []string
	// Dir and Env are laid over the folder and variables that iTerm2 gives a
	// tab. The variables that describe the terminal stay iTerm2's.
	Dir string
	Env []string
	// Label names the session.
	Label string
	// Background leaves the focus where it was.
	Background bool
}

// Open runs a command in a new tab of the front window, or in a new window if
// there is none.
//
// iTerm2 splits a command by rules of its own, expands \(…) and $$…$$ in it,
// and keeps it with the session. So it is only given the path of a private
// script, which removes itself as it starts.
func (b Bridge) Open(ctx context.Context, tab OpenRequest) (Session, error) {
	if len(tab.Command) == 0 {
		return Session{}, errors.New("a new iTerm2 tab needs a command")
	}
	path, err := writeLauncher(tab.launcher())
	if err != nil {
		return Session{}, fmt.Errorf("preparing the new iTerm2 tab: %w", err)
	}
	var session Session
	err = b.call(ctx, "open", request{Command: "/bin/sh " + path, Label: tab.Label, Background: tab.Background}, &session)
	if err != nil {
		_ = os.Remove(path)
	}
	return session, err
}

func writeLauncher(text string) (path string, err error) {
	dir, err := store.PrivateTemp()
	if err != nil {
		return "", err
	}
	f, err := os.CreateTemp(dir, "tab-")
	if err != nil {
		return "", err
	}
	_, err = f.WriteString(text)
	if err = errors.Join(err, f.Close()); err != nil {
		_ = os.Remove(f.Name())
	}
	return f.Name(), err
}

func (tab OpenRequest) launcher() string {
	var text strings.Builder
	text.WriteString("/bin/rm -f \"$0\"\n")
	for _, entry := range tab.Env {
		if name, _, _ := strings.Cut(entry, "="); !describesTerminal(name) {
			// Without "command", a name that sh cannot set would end it.
			text.WriteString("command export " + shell.Quote(entry) + " 2>/dev/null\n")
		}
	}
	if tab.Dir != "" {
		text.WriteString("cd -- " + shell.Quote(tab.Dir) + " || exit\n")
	}
	text.WriteString("exec")
	for _, word := range tab.Command {
		text.WriteString(" " + shell.Quote(word))
	}
	return text.String() + "\n"
}

func describesTerminal(name string) bool {
	switch name {
	case "TERM", "COLORTERM", "COLORFGBG", "TMUX", "TMUX_PANE", "LINES", "COLUMNS":
		return true
	}
	return strings.HasPrefix(name, "TERM_") || strings.HasPrefix(name, "ITERM_") || strings.HasPrefix(name, "LC_TERMINAL")
}
