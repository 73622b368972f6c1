package conductor

import (
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/desktop"
	"cuemux/cmd/dev/rig"
)

// itermTerminal is iTerm2 as the stand-in osascript models it.
type itermTerminal struct{ *rig.Mac }

func newITerm(t *testing.T, box *rig.Box) terminal {
	x := itermTerminal{box.Mac()}
	t.Cleanup(func() {
		if s := x.State(); s.Launches > 0 {
			t.Error("iTerm2 was launched")
		}
	})
	return x
}

func sessionOf(target string) string { return strings.TrimPrefix(target, "iterm:") }

func (x itermTerminal) open(label, command string) string {
	var id string
	if front := x.State().Current(); front == nil {
		id = x.Window("sh", "-c", command)
	} else {
		id = x.Tab(front.ID, "sh", "-c", command)
		x.Change(func(s *desktop.State) { s.Show(front.ID) })
	}
	x.Session(id, func(_ *desktop.State, s *desktop.Session) error { s.Name = label; return nil })
	return "iterm:" + id
}

func (x itermTerminal) typeIn(target, text string)  { x.Type(sessionOf(target), text) }
func (x itermTerminal) screen(target string) string { return x.Contents(sessionOf(target)) }
func (x itermTerminal) focused() string             { return "iterm:" + x.State().Current().ID }

func (x itermTerminal) close(target string) {
	x.Session(sessionOf(target), func(s *desktop.State, closed *desktop.Session) error {
		s.Remove(closed.ID)
		return closed.Process.Signal(syscall.SIGHUP)
	})
}
