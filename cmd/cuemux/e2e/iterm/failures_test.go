package iterm_test

import (
	"errors"
	"strings"
	"testing"

	"cuemux/cmd/dev/desktop"
	"cuemux/iterm"
)

// tryAll makes every call that acts on a session, by name.
func (w world) tryAll(id string) map[string]error {
	ctx := w.t.Context()
	return map[string]error{
		"write": w.bridge.Write(ctx, id, "\x1bX"),
		"focus": w.bridge.Focus(ctx, id),
		"press": w.bridge.PressReturn(ctx, id, nil),
		"close": w.bridge.Close(ctx, id),
	}
}

func TestEachFailureHasItsOwnErrorAndNothingLaunchesITerm(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		faults desktop.Faults
		want   error
	}{
		"not installed":     {desktop.Faults{NotInstalled: true}, iterm.ErrNotRunning},
		"not running":       {desktop.Faults{NotRunning: true}, iterm.ErrNotRunning},
		"automation denied": {desktop.Faults{Denied: []string{desktop.ITerm}}, iterm.ErrAutomation},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			id := w.Window("cat")
			w.Fail(c.faults)
			errs := w.tryAll(id)
			_, errs["list"] = w.bridge.List(t.Context(), 0)
			_, errs["open"] = w.bridge.Open(t.Context(), iterm.OpenRequest{Command: []string{"cat"}})
			for call, err := range errs {
				if !errors.Is(err, c.want) {
					t.Errorf("%s: %v", call, err)
				}
			}
			if w.State().Launches != 0 {
				t.Error("iTerm2 was launched")
			}
		})
	}
}

func TestKeysNeedPermissionsOfTheirOwn(t *testing.T) {
	d := newBusyDesk(t)
	d.Fail(desktop.Faults{NoAccessibility: true})
	d.assertNoKey(d.bridge.PressReturn(t.Context(), d.target, nil), iterm.ErrAccessibility)
	d.assertAsItWas()
	d.Fail(desktop.Faults{Denied: []string{"System Events"}})
	d.assertNoKey(d.bridge.PressReturn(t.Context(), d.target, nil), iterm.ErrKeyAutomation)
	d.must(d.bridge.Write(t.Context(), d.target, "writing needs neither"))
	d.waitForFile("target", "writing needs neither")
}

func TestATabThatClosesMeanwhileIsNotItsNeighbour(t *testing.T) {
	w := newWorld(t)
	id := w.Window("cat")
	neighbour := w.Tab(id, recorder("neighbour")...)
	w.ready(neighbour)
	w.Fail(desktop.Faults{Meanwhile: &desktop.Interruption{Before: "write", Close: id}})
	for call, err := range w.tryAll(id) {
		if !errors.Is(err, iterm.ErrClosed) {
			t.Errorf("%s: %v", call, err)
		}
	}
	w.assertUntouched(neighbour, "neighbour")
}

func TestTheGatewayIsOnlyLookedAt(t *testing.T) {
	w := newWorld(t)
	id := w.Window(recorder("gateway")...)
	w.ready(id)
	w.Session(id, func(_ *desktop.State, s *desktop.Session) error { s.Variables["tmuxRole"] = "gateway"; return nil })
	errs := w.tryAll(id)
	for call, want := range map[string]error{"focus": nil, "write": iterm.ErrGateway, "press": iterm.ErrGateway, "close": iterm.ErrGateway} {
		if !errors.Is(errs[call], want) {
			t.Errorf("%s: %v, want %v", call, errs[call], want)
		}
	}
	w.assertUntouched(id, "gateway")
}

func TestNoAnswer(t *testing.T) {
	w := newWorld(t)
	w.Fail(desktop.Faults{Hung: true})
	if _, err := w.bridge.List(t.Context(), 0); !errors.Is(err, iterm.ErrNoAnswer) {
		t.Error(err)
	}
}

func TestAMissingOrBrokenOsascript(t *testing.T) {
	t.Parallel()
	for program, want := range map[string]string{
		"/no/such/osascript": "osascript is not on PATH", "false": "osascript failed (exit status 1)", "true": "not the bridge's answer",
	} {
		if _, err := (iterm.Bridge{Program: program}).List(t.Context(), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", program, err)
		}
	}
}
