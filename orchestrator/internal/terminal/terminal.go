package terminal

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/panes/proc"
	"cuemux/panes/tmux"
)

var (
	// ErrNotFound marks an address that names no terminal, or several.
	ErrNotFound = errors.New("no such tab")
	// ErrAbsent marks a terminal program that is not installed or not running.
	ErrAbsent = errors.New("not running")
	// ErrClosed marks a terminal that has closed.
	ErrClosed = errors.New("the tab has closed")
	// ErrNoTap means that a terminal's output cannot be copied, so it must be polled.
	ErrNoTap = errors.New("the terminal's output cannot be copied")
)

// Terminal is a task, a tmux pane or an iTerm2 session.
type Terminal struct {
	// Target is the stable id: "%7", "iterm:<id>", or the id of a task without a pane.
	Target  string
	Backend api.Backend
	// Window and Tab count from 1, and are 0 unless the terminal came from a
	// listing. Split panes may share both.
	Window, Tab     int
	Label, TTY, Cwd string
	// TaskID is set for a task, and for the pane that shows one.
	TaskID string
	// Hidden keeps a terminal out of listings; its target and task still name it.
	Hidden bool
	// Mirrors is the tmux pane that this session displays under tmux -CC. That
	// pane is listed and driven in its place.
	Mirrors string
	// Untouchable says why nothing may ever be typed here, as in a -CC gateway.
	Untouchable error

	set *Set
	// program lists, focuses and closes the terminal. It is nil for a task without a pane.
	program program
	// task is set if TaskID names a task of this state folder.
	task Task
	// pid is the terminal's first process. With 0, processes are found by TTY.
	pid    int
	worker tmux.WorkerMarks
	// sidePane marks a split pane that its tab's numbers do not mean.
	sidePane bool
	// listed is the snapshot that came with the listing, if any.
	listed *Snapshot
}

// adapter reads and types. Each method should cost one call to the terminal program.
type adapter interface {
	// snapshots returns a snapshot of each terminal by its target, with up to
	// history lines of scrollback. One that has closed is left out.
	snapshots(ctx context.Context, history int, terminals []Terminal) (map[string]Snapshot, error)
	// unchanged reports, without reading the screen, that an update's snapshot was
	// still current at some time. An adapter that cannot tell returns false.
	unchanged(ctx context.Context, t Terminal, u Update) (asOf time.Time, ok bool)
	// write sends text byte for byte, without taking the focus or adding Return.
	write(ctx context.Context, t Terminal, text string, how Pasting) error
	// strikeReturn presses Return as nearly as a keyboard would. If that takes time
	// to prepare, it then calls stillSafe and stops at its error.
	strikeReturn(ctx context.Context, t Terminal, stillSafe func() error) error
	// tap starts a copy of the output and then writes keys, or returns ErrNoTap.
	tap(ctx context.Context, t Terminal, keys string, prepared *PreparedTap) (Tap, error)
}

// program is a terminal program: an adapter that also has a list of terminals.
type program interface {
	adapter
	name() api.Backend
	// list returns the terminals in order. It wraps ErrAbsent if the program is not
	// running; window and tab numbers then count the next program's.
	list(ctx context.Context) ([]Terminal, error)
	// applicationKeys reports whether application cursor keys are switched on.
	applicationKeys(ctx context.Context, t Terminal) bool
	// focus brings a terminal to the front. The note says what a person must still
	// do to see it, if anything.
	focus(ctx context.Context, target string) (note string, err error)
	// open runs argv in a new terminal and leaves the focus where it is.
	open(ctx context.Context, label string, argv []string) (target string, err error)
	// close removes a terminal, which hangs it up.
	close(ctx context.Context, target string) error
}

// Pasting says whether written text goes between paste brackets.
type Pasting int

const (
	// Typed text never has brackets.
	Typed Pasting = iota
	// PastedIfAsked has them if the program is known to have asked for them.
	PastedIfAsked
	// Pasted also has them where the adapter cannot tell whether it has asked.
	Pasted
)

func bracketed(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func (t Terminal) adapter() adapter {
	if t.task != nil {
		return taskAdapter{}
	}
	return t.program
}

// Task returns the task that runs in the terminal, or nil.
func (t Terminal) Task() Task { return t.task }

// Ref returns the terminal's target as the caller names it.
func (t Terminal) Ref() api.Ref { return t.refTo(t.Target) }

// TaskRef is [Terminal.Ref] for the task that runs in the terminal, if any.
func (t Terminal) TaskRef() api.Ref { return t.refTo(t.TaskID) }

func (t Terminal) refTo(id string) api.Ref {
	if t.set == nil {
		return api.Ref(id)
	}
	return api.RefTo(id, t.set.config.Host)
}

// Name says "task 3fa9c2d1" or "pane %7", for a message.
func (t Terminal) Name() string {
	if t.task != nil {
		return "task " + string(t.TaskRef())
	}
	return "pane " + string(t.Ref())
}

// taskName is the same for every server, however it reaches this machine.
func (t Terminal) taskName() string { return "task " + t.TaskID }

var bootID = sync.OnceValue(func() string { return proc.Process{}.Identity().Boot })

// Key names the terminal for good, which its target does not: a new tmux server
// gives out the same pane ids again.
func (t Terminal) Key() string {
	if t.task != nil {
		return digest(t.taskName())
	}
	return KeyOf(t.Target, proc.Identity{PID: t.pid, Boot: bootID()})
}

// CountsHistory reports whether a snapshot knows its History without reading it all.
func (t Terminal) CountsHistory() bool { return t.Backend == api.Tmux && t.task == nil }

// IsAt reports whether the terminal is listed under these numbers.
func (t Terminal) IsAt(window, tab int) bool { return !t.Hidden && t.Window == window && t.Tab == tab }

// Focus brings the terminal to the front. The note says what a person must still
// do to see it, if anything.
func (t Terminal) Focus(ctx context.Context) (note string, err error) {
	if t.program == nil {
		return "", fmt.Errorf("%s has no window; a person sees it with: cuemux attach %s", t.Name(), t.TaskRef())
	}
	return t.program.focus(ctx, t.Target)
}

// Close removes the terminal, which hangs it up.
func (t Terminal) Close(ctx context.Context) error {
	if t.program == nil {
		return fmt.Errorf("%s has no window to close", t.Name())
	}
	return t.program.close(ctx, t.Target)
}
