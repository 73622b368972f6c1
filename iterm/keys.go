package iterm

import "context"

// Key is a key whose code is the same on every keyboard layout.
type Key int

// The keys, by macOS's virtual key codes.
const (
	Return    Key = 36
	Tab       Key = 48
	Space     Key = 49
	Backspace Key = 51
	Escape    Key = 53
	Left      Key = 123
	Right     Key = 124
	Down      Key = 125
	Up        Key = 126
)

// focus is what to bring back to the front: sessions in order, then an application.
type focus struct {
	App      string   `json:"app"`
	Sessions []string `json:"sessions"`
}

// Focus brings a session to the front, and waits until it has the keyboard.
func (b Bridge) Focus(ctx context.Context, id string) error {
	return b.call(ctx, "focus", request{ID: id}, nil)
}

// Press presses a key in a session through System Events, which types into
// whatever has the keyboard. So Press takes the focus, makes sure of it right
// before the key, and gives it back. Callers must not overlap with another
// Press, Focus or Open, in any process.
//
// Taking the focus takes time, in which the screen may change. If ready is not
// nil it is asked after that, and its error stops the key.
func (b Bridge) Press(ctx context.Context, id string, key Key, ready func() error) error {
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
	return b.call(ctx, "press", request{ID: id, KeyCode: key}, nil)
}
