package conductor

import (
	"context"
	"errors"
)

// Backend names a terminal program that has tabs.
type Backend string

// The backends.
const (
	Tmux  Backend = "tmux"
	ITerm Backend = "iterm"
)

var (
	// errAbsent is wrapped by a backend that is not installed or not running. It
	// then has no tabs, and window and tab numbers mean the next backend's. Any
	// other error of list leaves the numbers its own, and fails a call that uses them.
	errAbsent = errors.New("not running")
	// errGone is wrapped by a backend whose tab has closed.
	errGone = errors.New("the tab has closed")
)

// backend is a terminal program. It holds no rules: it reads and types as it is
// told. Its errors name the cause and the remedy, since callers show them as
// they are. Each method should cost one call to the program.
type backend interface {
	name() Backend
	// list returns the tabs in order. It fills in their screens only where a
	// later read would cost more.
	list(ctx context.Context) ([]tab, error)
	// read returns the screens of tabs by target, each with up to history lines
	// of scrollback. A tab that has closed is left out.
	read(ctx context.Context, history int, targets ...string) (map[string]screen, error)
	// write sends text to the tab's program byte for byte, without taking the
	// focus and without adding a return.
	write(ctx context.Context, target, text string, how pasting) error
	// press sends one key, by the quietest means that works.
	press(ctx context.Context, target string, k key) error
	// strikeReturn presses Return as nearly as a keyboard would. It is the
	// keystroke tier, for when a written "\r" was not taken. A backend that needs
	// time to get ready asks stillSafe after that, and stops at its error.
	strikeReturn(ctx context.Context, target string, stillSafe func() error) error
	// focus brings the tab to the front. The note says what a person must still
	// do to see it, if anything.
	focus(ctx context.Context, target string) (note string, err error)
	// open runs argv in a new tab and leaves the focus where it is. The program
	// sets its own folder and environment.
	open(ctx context.Context, label string, argv []string) (target string, err error)
	// close removes the tab, which hangs up its terminal.
	close(ctx context.Context, target string) error
}

// tab is what a backend knows of one terminal.
type tab struct {
	// target is the stable id: "%7" or "iterm:<id>".
	target string
	// window and position count from 1. Split panes may share both; the numbers
	// then mean the one that is not a sidePane.
	window, position int
	sidePane         bool
	label, tty, cwd  string
	// pid is the terminal's first process. With 0, processes are found by tty.
	pid int
	// task is the id of the cuemux task that the tab shows.
	task string
	// hidden keeps a tab out of listings; its target and task still name it.
	hidden bool
	// mirrors is the target of the tmux pane, on the configured server, that this
	// tab displays under tmux -CC. The pane is listed and driven in its place.
	mirrors string
	// untouchable says why nothing may ever be typed here, as in a -CC gateway.
	untouchable string
	// screen is nil unless the listing brought it.
	screen *screen
}

// screen is a tab's text at one moment.
type screen struct {
	// text is the scrollback that was asked for, then the visible rows. It may
	// hold SGR escape codes. Wrapped lines are joined where the backend can.
	text string
	// rows is the visible part alone, row by row, where the backend can tell it.
	rows  string
	title string
	// cursor is nil where the backend cannot tell.
	cursor *cursor
	// dead means that the tab outlived its program.
	dead bool
}

// cursor is a place in a screen's rows, from 0.
type cursor struct{ column, row int }

// pasting says whether written text goes between paste brackets.
type pasting int

const (
	// typed never has brackets.
	typed pasting = iota
	// pastedIfAsked has them if the backend knows that the program asked for them.
	pastedIfAsked
	// pasted is for a program that is known to ask for them. A backend that
	// cannot tell adds them itself.
	pasted
)

// key is a key of tabs_send_keystroke.
type key struct {
	// name is return, tab, escape, backspace, space, up, down, left, right, a
	// letter or digit, or a control key such as C-c.
	name string
	// bytes is what a terminal sends for it. appBytes, for arrows only, is what it
	// sends once the program has asked for application cursor keys.
	bytes, appBytes string
}
