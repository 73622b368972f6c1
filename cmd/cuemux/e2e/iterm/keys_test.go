package iterm_test

import (
	"errors"
	"testing"

	"cuemux/cmd/dev/desktop"
	"cuemux/iterm"
)

// busyDesk hides the target behind a split pane, a tab, a window and a browser.
type busyDesk struct {
	world
	target, pane, tab, window string
}

func newBusyDesk(t *testing.T) busyDesk {
	d := busyDesk{world: newWorld(t)}
	d.pane = d.Window("cat")
	d.target = d.Split(d.pane, recorder("target")...)
	d.tab = d.Tab(d.pane, "cat")
	d.window = d.Window("cat")
	d.Change(func(s *desktop.State) { s.Front = desktop.Browser })
	d.ready(d.target)
	return d
}

func (d busyDesk) assertAsItWas() {
	d.t.Helper()
	d.WaitForFocus(desktop.Browser, d.window)
	if w, t, _ := d.State().Find(d.target); w.CurrentSession().ID != d.tab || t.CurrentSession().ID != d.pane {
		d.t.Error("the target's window does not show what it did before")
	}
}

func (d busyDesk) assertNoKey(err, want error) {
	d.t.Helper()
	if keys := d.State().Keys; !errors.Is(err, want) || len(keys) > 0 {
		d.t.Fatalf("keys went to %q and the error is %v, want none and %v", keys, err, want)
	}
}

func TestPressBorrowsTheFocusAndGivesItBack(t *testing.T) {
	d := newBusyDesk(t)
	for range 2 {
		d.must(d.bridge.PressReturn(t.Context(), d.target, nil))
		d.assertAsItWas()
	}
	d.waitForFile("target", "\r\r")
}

func TestNoKeyWithoutTheKeyboard(t *testing.T) {
	t.Parallel()
	t.Run("the screen is locked", func(t *testing.T) {
		d := newBusyDesk(t)
		d.Fail(desktop.Faults{Locked: true})
		d.assertNoKey(d.bridge.PressReturn(t.Context(), d.target, nil), iterm.ErrNoFocus)
		d.assertAsItWas()
	})
	t.Run("the person goes to another app", func(t *testing.T) {
		d := newBusyDesk(t)
		leave := func() error { d.Change(func(s *desktop.State) { s.Front = desktop.Browser }); return nil }
		d.assertNoKey(d.bridge.PressReturn(t.Context(), d.target, leave), iterm.ErrNoFocus)
		d.assertAsItWas()
	})
	t.Run("the person goes to another tab, and stays there", func(t *testing.T) {
		d := newBusyDesk(t)
		leave := func() error { d.Change(func(s *desktop.State) { s.Show(d.tab) }); return nil }
		d.assertNoKey(d.bridge.PressReturn(t.Context(), d.target, leave), iterm.ErrNoFocus)
		d.WaitForFocus(desktop.ITerm, d.tab)
	})
	t.Run("the caller has second thoughts", func(t *testing.T) {
		d := newBusyDesk(t)
		dialog := errors.New("a dialog shows")
		d.assertNoKey(d.bridge.PressReturn(t.Context(), d.target, func() error { return dialog }), dialog)
		d.assertAsItWas()
	})
}
