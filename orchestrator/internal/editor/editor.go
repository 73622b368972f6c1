// Package editor asks a line editor whether it holds typed text, where the
// screen cannot tell that from a prompt: Left moves the cursor only over text.
package editor

import (
	"context"
	"time"
)

// patience is how long an editor may stay busy. After that, its line is assumed to hold text.
const patience = 5 * time.Second

// Line is the line that the cursor is on.
type Line struct {
	// Left and Right press those keys.
	Left, Right func(context.Context) error
	// Moved reports whether the cursor has left its place.
	Moved func(context.Context) (bool, error)
	// Busy reports whether the editor is known to be at work, or to have input unread.
	Busy func() bool
	// Quiet is how long an editor that is not known to be busy may take over a key.
	Quiet time.Duration
}

// HoldsText reports whether there is text before the cursor, and leaves the
// cursor where it was.
func (l Line) HoldsText(ctx context.Context) (bool, error) {
	ctx = context.WithoutCancel(ctx) // the cursor must get back
	if err := l.Left(ctx); err != nil {
		return false, err
	}
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		waited := time.Since(start)
		// Busy is asked first: if the editor was idle then, the screen has all that it drew.
		idle := !l.Busy()
		moved, err := l.Moved(ctx)
		switch {
		case err != nil:
			return false, err
		case !moved && idle && waited > l.Quiet:
			return false, nil
		case moved, waited > patience:
			return true, l.Right(ctx)
		}
	}
}
