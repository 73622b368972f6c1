package rig

import (
	"fmt"
	"path/filepath"
	"strings"

	"cuemux/cmd/dev/desktop"
)

// Mac is a sandbox's stand-in for a Mac that runs iTerm2. Its methods are what
// the person at it does and sees.
type Mac struct {
	desktop.Desktop
	box *Box
}

// Mac puts the stand-in osascript on the sandbox's PATH and turns the bridge
// on. Sessions get the environment as it is now.
func (b *Box) Mac() *Mac {
	b.t.Helper()
	if version, _ := b.Command("tmux", "-V").Output(); strings.Contains(string(version), "3.2") {
		b.t.Skip("the stand-in's sessions are tmux panes, whose lines tmux 3.2a pads with spaces")
	}
	b.Setenv("CUEMUX_ITERM", "on")
	d, err := desktop.New(Program(b.t, "cmd/dev/standin-osascript"), filepath.Join(b.Bin, "osascript"), b.Env)
	if err != nil {
		b.t.Fatal(err)
	}
	return &Mac{Desktop: d, box: b}
}

// Change reads or changes the desktop.
func (m *Mac) Change(change func(*desktop.State)) {
	m.box.t.Helper()
	m.try(func(s *desktop.State) error { change(s); return nil })
}

// State returns the desktop as it is now.
func (m *Mac) State() (state *desktop.State) {
	m.box.t.Helper()
	m.Change(func(s *desktop.State) { state = s })
	return state
}

// Fail replaces the desktop's faults.
func (m *Mac) Fail(faults desktop.Faults) {
	m.box.t.Helper()
	m.Change(func(s *desktop.State) { s.Faults = faults })
}

// Window runs a command in a new front window, and returns the session's id.
func (m *Mac) Window(command ...string) string {
	m.box.t.Helper()
	return m.start(command, func(s *desktop.State, session *desktop.Session) { s.AddWindow(session) })
}

// Tab runs a command in a new last tab of the window that holds a session.
func (m *Mac) Tab(beside string, command ...string) string {
	m.box.t.Helper()
	return m.start(command, func(s *desktop.State, session *desktop.Session) {
		w, _, _ := s.Find(beside)
		s.AddTab(w, session)
	})
}

// Split runs a command in a new pane of a session's tab, which does not get
// the keyboard.
func (m *Mac) Split(beside string, command ...string) string {
	m.box.t.Helper()
	return m.start(command, func(s *desktop.State, session *desktop.Session) {
		_, t, _ := s.Find(beside)
		t.Sessions = append(t.Sessions, session)
	})
}

// Session reads or changes a session.
func (m *Mac) Session(id string, use func(*desktop.State, *desktop.Session) error) {
	m.box.t.Helper()
	m.try(func(s *desktop.State) error {
		if _, _, session := s.Find(id); session != nil {
			return use(s, session)
		}
		return fmt.Errorf("there is no session %s", id)
	})
}

// Type types into a session.
func (m *Mac) Type(id, text string) {
	m.box.t.Helper()
	m.Session(id, func(s *desktop.State, session *desktop.Session) error { return s.Write(session, text) })
}

// Contents returns a session's text, or "" if it has closed.
func (m *Mac) Contents(id string) string {
	m.box.t.Helper()
	var shown desktop.Shown
	m.Change(func(s *desktop.State) {
		if _, _, session := s.Find(id); session != nil {
			shown, _ = s.Read(session)
		}
	})
	return strings.ReplaceAll(shown.Contents, " \n", "\n")
}

// WaitFor waits until a session holds text, and returns all that it holds.
func (m *Mac) WaitFor(id, text string) (contents string) {
	m.box.t.Helper()
	Eventually(m.box.t, func() error {
		if contents = m.Contents(id); !strings.Contains(contents, text) {
			return fmt.Errorf("session %s does not show %q:\n%s", id, text, contents)
		}
		return nil
	})
	return contents
}

// WaitForFocus waits until an application is in front, with iTerm2 showing a session.
func (m *Mac) WaitForFocus(app, id string) {
	m.box.t.Helper()
	Eventually(m.box.t, func() error {
		if s := m.State(); s.Front != app || s.Next != "" || s.Current().ID != id {
			return fmt.Errorf("%s is in front and iTerm2 shows %s, not %s and %s", s.Front, s.Current().ID, app, id)
		}
		return nil
	})
}

func (m *Mac) start(command []string, place func(*desktop.State, *desktop.Session)) (id string) {
	m.box.t.Helper()
	m.try(func(s *desktop.State) error {
		session, err := s.Start(120, 40, m.box.Work, command...)
		if err == nil {
			id = session.ID
			place(s, session)
		}
		return err
	})
	return id
}

func (m *Mac) try(change func(*desktop.State) error) {
	m.box.t.Helper()
	if err := m.Update(change); err != nil {
		m.box.t.Fatal(err)
	}
}
