package iterm_test

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/desktop"
)

// The other tests prove something only if the stand-in is as strict as iTerm2,
// and punishes the mistakes that the bridge is meant to avoid.
func TestTheStandInIsStrict(t *testing.T) {
	w := newWorld(t)
	w.Window("cat")
	run := func(script string) string {
		out, _ := w.box.Command(w.Osascript, "-l", "JavaScript", "-e",
			"const app = Application('com.googlecode.iterm2'); "+script).CombinedOutput()
		return string(out)
	}
	for script, want := range map[string]string{
		"app.windows[0].tabs[0].sessions[0].rows()":           "40\n",
		"app.windows[0].tabs[0].id()":                         "Message not understood",
		"app.windows[0].sessions()":                           "Message not understood",
		"app.currentWindow.currentSession.tty = 'x'":          "Message not understood",
		"app.currentWindow.currentSession.write({txt: 'x'})":  "Parameter is missing",
		"app.windows[0].tabs[1].currentSession()":             "Invalid index",
		"app.windows.byId(1).id()":                            "Can't get object",
		"Application('System Events').keystroke('x')":         "Message not understood",
		"$.NSWorkspace.sharedWorkspace.frontmostApplication;": "TypeError",
	} {
		if got := run(script); !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", script, got, want)
		}
	}

	w.Change(func(s *desktop.State) { s.NotRunning, s.Front = true, desktop.Browser })
	run("app.windows.id(); Application('System Events').keyCode(36)")
	if s := w.State(); s.Launches != 1 || len(s.Keys) != 1 || s.Keys[0] != desktop.Browser {
		t.Errorf("%d launches, keys to %q", s.Launches, s.Keys)
	}
}
