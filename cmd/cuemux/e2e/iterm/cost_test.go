package iterm_test

import (
	"fmt"
	"testing"

	"cuemux/cmd/dev/desktop"
)

// openTabs opens tabs that each show and are titled by their number. The second
// shares its tab with the first, and only it has a label.
func (w world) openTabs(count int) (ids []string) {
	command := func() []string {
		return []string{"sh", "-c", `printf '\033]2;%s\007ready %s' "$0" "$0"; exec cat`, fmt.Sprint(len(ids))}
	}
	ids = append(ids, w.Window(command()...))
	ids = append(ids, w.Split(ids[0], command()...))
	for len(ids) < count {
		ids = append(ids, w.Tab(ids[0], command()...))
	}
	w.Session(ids[1], func(_ *desktop.State, s *desktop.Session) error { s.Variables["user.cuemuxLabel"] = "api"; return nil })
	w.ready(ids...)
	return ids
}

// assertCost checks how many Apple events a call sends, and how many sessions'
// scrollback they carry.
func (w world) assertCost(what string, events, scrollbacks int, call func() error) {
	w.t.Helper()
	before := w.State()
	w.must(call())
	after := w.State()
	if sent, read := after.Events-before.Events, after.Scrollbacks-before.Scrollbacks; sent > events || read != scrollbacks {
		w.t.Errorf("%s: %d events read %d scrollbacks; want at most %d for %d", what, sent, read, events, scrollbacks)
	}
}

func TestEventsDoNotGrowWithTheTabs(t *testing.T) {
	w := newWorld(t)
	ctx, ids := t.Context(), w.openTabs(10)
	list := func(ids ...string) func() error {
		return func() error { _, err := w.bridge.List(ctx, 0, ids...); return err }
	}
	read := func() error {
		sessions, err := w.bridge.Read(ctx, 0, ids[5])
		if err == nil && (len(sessions) != 1 || sessions[0].Title != "5" || sessions[0].Screen()[0] != "ready 5") {
			err = fmt.Errorf("read %+v", sessions)
		}
		return err
	}
	w.assertCost("finding one", 12, 1, list(ids[5]))
	w.assertCost("polling it", 5, 1, read)
	w.assertCost("typing", 2, 0, func() error { return w.bridge.Write(ctx, ids[6], "x") })
	w.assertCost("listing all", 14, 10, list())

	w.Change(func(s *desktop.State) { s.Remove(ids[2]) })
	w.assertCost("polling after its tab has moved", 9, 1, read)
	w.assertCost("polling again", 5, 1, read)
	if sessions, err := w.bridge.Read(ctx, 0, ids[2]); err != nil || len(sessions) > 0 {
		t.Errorf("a closed session gave %+v, %v", sessions, err)
	}
}

func TestVariablesAreRightHoweverABulkCommandIsAnswered(t *testing.T) {
	w := newWorld(t)
	w.openTabs(3)
	for _, answer := range []string{"", "compact", "error"} {
		w.Fail(desktop.Faults{BulkCommands: answer})
		sessions, err := w.bridge.List(t.Context(), 0)
		w.must(err)
		var got string
		for _, s := range sessions {
			got += fmt.Sprintf("%s:%s:%s ", s.Title, s.Label, s.Lines[0])
		}
		if got != "0::ready 0 1:api:ready 1 2::ready 2 " {
			t.Errorf("with %q: %s", answer, got)
		}
	}
}
