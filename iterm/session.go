package iterm

import (
	"context"

	"github.com/clipperhouse/displaywidth"
)

// TmuxRole is a session's part in iTerm2's tmux integration, if it has one.
type TmuxRole string

// The roles.
const (
	// Gateway is the session in which tmux -CC runs.
	Gateway TmuxRole = "gateway"
	// Client shows a tmux pane, and has no terminal device of its own.
	Client TmuxRole = "client"
)

// Session is one terminal: a whole tab, or one of its split panes.
type Session struct {
	ID string `json:"id"`
	// Window and Tab count from 1, windows from front to back. Split panes share
	// them, and the one that has the tab's keyboard is Current.
	Window  int  `json:"window"`
	Tab     int  `json:"tab"`
	Current bool `json:"current"`
	// Name is what iTerm2 shows, and Title what the program has set.
	Name    string `json:"name"`
	Title   string `json:"title"`
	TTY     string `json:"tty"`
	Path    string `json:"path"`
	Rows    int    `json:"rows"`
	Columns int    `json:"columns"`
	// Label is the one that [Bridge.Open] gave the session, if any.
	Label    string   `json:"label"`
	TmuxRole TmuxRole `json:"tmuxRole"`
	// TmuxPane is the id of the pane that a Client shows, such as %7. TmuxPID is
	// its first process, or 0 if it is on another machine or not known yet.
	TmuxPane string `json:"tmuxPane"`
	TmuxPID  int    `json:"tmuxPID"`
	// Lines is the end of the text, down to the screen's last row, with wrapped lines joined.
	// iTerm2 reports neither styles nor the cursor's position.
	Lines []string `json:"lines"`
}

// Screen returns the lines that the screen shows all or part of.
func (s Session) Screen() []string {
	top := len(s.Lines)
	for rows := 0; top > 0 && rows < s.Rows; {
		top--
		rows += 1 + max(displaywidth.String(s.Lines[top])-1, 0)/max(s.Columns, 1)
	}
	return s.Lines[top:]
}

// List returns, in one call, those of the sessions with these ids that are
// still open, or with no id all of them. Each has its screen, and at least
// history lines above it where it has so many; a negative history means all.
func (b Bridge) List(ctx context.Context, history int, ids ...string) ([]Session, error) {
	var sessions []Session
	err := b.call(ctx, "list", request{IDs: ids, History: history}, &sessions)
	return sessions, err
}

// Read is [Bridge.List] for a caller that polls known sessions. It may fill in only
// ID, Title, Label, Rows, Columns and Lines, and so needs fewer Apple events.
func (b Bridge) Read(ctx context.Context, history int, ids ...string) ([]Session, error) {
	const fasterInBulk = 4
	if len(ids) == 0 {
		return nil, nil
	} else if len(ids) >= fasterInBulk {
		return b.List(ctx, history, ids...)
	}
	var sessions []Session
	err := b.call(ctx, "read", request{IDs: ids, History: history}, &sessions)
	return sessions, err
}

// Write types text into a session, byte for byte: Return is "\r". It needs no focus. While the
// person has Broadcast Input on, iTerm2 copies it to other sessions too, without saying so.
func (b Bridge) Write(ctx context.Context, id, text string) error {
	return b.call(ctx, "write", request{ID: id, Text: text}, nil)
}

// Close closes a session. Its processes live on for the few seconds in which
// iTerm2 can undo that.
func (b Bridge) Close(ctx context.Context, id string) error {
	return b.call(ctx, "close", request{ID: id}, nil)
}
