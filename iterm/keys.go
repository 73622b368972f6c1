package iterm

import "context"

// focus is what to bring back to the front: sessions in order, then an application.
type focus struct {
	App      string   `json:"app"`
	Sessions []string `json:"sessions"`
}

// Focus brings a session to the front, and waits until it has the keyboard.
func (b Bridge) Focus(ctx context.Context, id string) error {
	return b.call(ctx, "focus", request{ID: id}, nil)
}

// PressReturn presses Return in a session through System Events, which types into
// whatever has the keyboard. So it takes the focus, makes sure of it right
// before the key, and gives it back. Callers must not overlap with another
// PressReturn, Focus or Open, in any process.
//
// Taking the focus takes time, in which the screen may change. If ready is not
// nil it is called after that, and its error stops the key.
func (b Bridge) PressReturn(ctx context.Context, id string, ready func() error) error {
	var before focus
	if err := b.call(ctx, "prepareKeys", request{ID: id}, &before); err != nil {
		return err
	}
	// A key that was pressed must not be reported as failed, or it is pressed again.
	defer b.call(context.WithoutCancel(ctx), "giveBack", request{ID: id, Focus: before}, nil) //nolint:errcheck // see above
	if err := b.Focus(ctx, id); err != nil {
		return err
	}
	if ready != nil {
		if err := ready(); err != nil {
			return err
		}
	}
	return b.call(ctx, "pressReturn", request{ID: id}, nil)
}

// ApplicationKeys reports whether a session's program has put the keypad into application mode.
// Such a program does the same for the arrow keys, whose own mode iTerm2 does not report.
func (b Bridge) ApplicationKeys(ctx context.Context, id string) (bool, error) {
	var on bool
	err := b.call(ctx, "applicationKeys", request{ID: id}, &on)
	return on, err
}
