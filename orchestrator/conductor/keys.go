package conductor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"cuemux/prompts"
)

// Press sends one key to a tab, whatever its state: it is how a dialog is
// answered on purpose. Keys are named as in tmux (C-c, Up), or as return,
// escape, backspace, tab and space.
func (c *Conductor) Press(ctx context.Context, a Address, name string) error {
	k, err := keyNamed(name)
	if err != nil {
		return err
	}
	d := &delivery{Conductor: c, known: c.survey()}
	if d.place, err = d.known.find(ctx, a); err != nil {
		return err
	}
	unlock, err := c.lock(ctx, d.place)
	if err != nil {
		return err
	}
	defer unlock()
	d.profiles, _ = c.profiles()
	before, err := c.lookAtOne(ctx, d.profiles, 0, d.place)
	if err != nil {
		return err
	}
	if before.gone || before.shown.dead {
		return fmt.Errorf("the program in %s has exited; call tabs_list to see what runs", before.target)
	}
	if err := c.refuseSelf(ctx, d.known, before); err != nil {
		return err
	}
	if err := d.place.on.press(ctx, d.place.target, k); err != nil {
		return err
	}
	// The caller's next look should not find the dialog that it has just answered.
	_, _ = d.watch(context.WithoutCancel(ctx), time.Second, func() bool { return d.now.picture() != before.picture() })
	return nil
}

func keyNamed(name string) (key, error) {
	if name != " " {
		name = strings.TrimSpace(name)
	}
	bytes, err := prompts.Key(name, false)
	if err != nil {
		return key{}, fmt.Errorf("%.40q is not a key; give return, tab, escape, backspace, space, up, down, left, right, "+
			"one letter or digit, or a control key such as C-c. Text goes through tabs_dispatch", name)
	}
	k := key{name: name, bytes: bytes}
	if app, _ := prompts.Key(name, true); app != bytes {
		k.appBytes = app
	}
	if plain, named := map[string]string{
		"\r": "return", "\t": "tab", "\x1b": "escape", "\x7f": "backspace", " ": "space",
		"\x1b[A": "up", "\x1b[B": "down", "\x1b[C": "right", "\x1b[D": "left",
	}[bytes]; named {
		k.name = plain
	}
	return k, nil
}

// Focus brings a tab to the front. The note says what a person must still do to
// see it, if anything.
func (c *Conductor) Focus(ctx context.Context, a Address) (note string, err error) {
	p, err := c.survey().find(ctx, a)
	if err != nil {
		return "", err
	}
	return p.on.focus(ctx, p.target)
}
