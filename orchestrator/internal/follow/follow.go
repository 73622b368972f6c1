// Package follow types inputs into a terminal and records what each one brings:
// from a copy of the terminal's bytes where it can, else from snapshots. It does
// not judge when an input has had its answer.
package follow

import (
	"context"
	"strings"
	"time"

	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/tmux"
	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// Context is how many lines of scrollback a snapshot needs to show what led to a prompt.
const Context = tmux.TapHistory

// Terminal is what a follower needs of a [terminal.Terminal].
type Terminal interface {
	Snapshot(ctx context.Context, history int) (terminal.Snapshot, error)
}

// Keyboard is what a follower needs of a [terminal.Keyboard].
type Keyboard interface {
	Write(ctx context.Context, text string, how terminal.Pasting) error
	Tap(ctx context.Context, keys string) (terminal.Tap, error)
}

// Follower follows one terminal until Stop.
type Follower interface {
	// Begin starts the record of an input that is about to be typed on this screen.
	Begin(ctx context.Context, input kinds.Input, screen kinds.Screen) error
	Write(ctx context.Context, keys string) error
	// Enter writes the keys that end the input.
	Enter(ctx context.Context, keys string) error
	// Wait returns at new output, or after pause. io.EOF means that no more can come.
	Wait(ctx context.Context, pause time.Duration) (printed bool, err error)
	Progress() Progress
	// Stop takes in the rest of the output, and takes a snapshot.
	Stop(ctx context.Context) (terminal.Snapshot, error)
	// Output returns what the last input has printed.
	Output(ctx context.Context, exchange kinds.Exchange) Output
}

// New returns a follower of the terminal that the snapshot shows. piped says that
// its program reads a pipe, so that input is not echoed.
func New(t Terminal, keyboard Keyboard, now terminal.Snapshot, piped bool) Follower {
	if now.NoTap {
		return &poller{terminal: t, keyboard: keyboard}
	}
	return &stream{terminal: t, keyboard: keyboard, width: now.Width, piped: piped}
}

// Progress is what the last input has brought so far.
type Progress struct {
	Screen  kinds.Screen
	Display prompts.Display
	// Answered says that the cursor has left the line that was typed on.
	Answered bool
	// Raw holds the latest bytes, and is nil where only the screen is known.
	Raw []byte
}

// Output is what one input has printed.
type Output struct {
	Text string
	// OmittedLines counts the lines dropped from its start. LostStart says that an
	// unknown number have left the scrollback.
	OmittedLines int
	LostStart    bool
	// Rewritten is what a shell ran, if it changed the line as Return was pressed.
	Rewritten string
}

// Fingerprint changes when anything is typed or printed.
func Fingerprint(screen kinds.Screen) string {
	const lines = 30
	text := strings.Join(screen.Above[max(0, len(screen.Above)-lines):], "\n")
	return strings.Join(strings.Fields(text), " ") + "\n" + screen.Line + "\n" + strings.TrimSpace(screen.Rest)
}

// DisplayOf returns as much of a display's state as a snapshot tells.
func DisplayOf(now terminal.Snapshot) prompts.Display {
	return prompts.Display{Line: now.Line, Tail: now.Line, AltScreen: now.Fullscreen, AppCursor: now.Keypad}
}
