package conductor

import (
	"context"
	"strings"
	"time"

	"cuemux/orchestrator"
	"cuemux/orchestrator/internal/advice"
	"cuemux/prompts"
)

// Press sends one key to a tab, whatever its state: it is how a dialog is
// answered on purpose. Keys are named as in tmux (C-c, Up), or as return,
// escape, backspace, tab and space.
func (c *Conductor) Press(ctx context.Context, a Address, name string) error {
	if name != " " {
		name = strings.TrimSpace(name)
	}
	if _, err := prompts.Key(name, false); err != nil {
		return advice.Errorf("%.40q is not a key; give return, tab, escape, backspace, space, up, down, left, right, "+
			"one letter or digit, or a control key such as C-c", name).Next("text goes through %s", advice.Dispatch)
	}
	d := &delivery{Conductor: c, listing: c.terminals.Listing()}
	var err error
	if d.tab, err = d.listing.Find(ctx, a); err != nil {
		return err
	}
	d.profiles, _ = c.profiles()
	if err := d.permit(ctx, orchestrator.Typing{Keys: []string{name}}); err != nil {
		return err
	}
	unlock, err := d.tab.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	before, err := c.observe(ctx, d.profiles, 0, d.tab)
	if err != nil {
		return err
	}
	if before.snapshot.Ended {
		return advice.Errorf("the program in %s has exited", before.Target).Next("%s shows what runs", advice.ListTabs)
	}
	if err := c.refuseSelf(ctx, d.listing, before); err != nil {
		return err
	}
	if err := d.tab.Press(ctx, name); err != nil {
		return err
	}
	// The caller's next call should not find the dialog that it has just answered.
	_, _ = d.await(context.WithoutCancel(ctx), time.Second, func() bool { return d.now.picture() != before.picture() })
	return nil
}

// Focus brings a tab to the front. The note says what a person must still do to
// see it, if anything.
func (c *Conductor) Focus(ctx context.Context, a Address) (note string, err error) {
	t, err := c.find(ctx, a)
	if err != nil {
		return "", err
	}
	return t.Focus(ctx)
}
