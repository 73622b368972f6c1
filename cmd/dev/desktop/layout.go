package desktop

import "slices"

// Window is an iTerm2 window. One without tabs has been closed, and iTerm2
// keeps it in case that is undone.
type Window struct {
	ID      int
	Tabs    []*Tab
	Current int
}

// Tab holds one session, or several as split panes.
type Tab struct {
	Sessions []*Session
	Current  int
}

// CurrentSession returns the session that has the tab's keyboard.
func (t *Tab) CurrentSession() *Session { return t.Sessions[t.Current] }

// CurrentSession returns the session that has the window's keyboard.
func (w *Window) CurrentSession() *Session { return w.Tabs[w.Current].CurrentSession() }

// CurrentWindow returns the front window, or nil.
func (s *State) CurrentWindow() *Window {
	if at := slices.IndexFunc(s.Windows, func(w *Window) bool { return len(w.Tabs) > 0 }); at >= 0 {
		return s.Windows[at]
	}
	return nil
}

// Current returns the front window's current session, or nil.
func (s *State) Current() *Session {
	if w := s.CurrentWindow(); w != nil {
		return w.CurrentSession()
	}
	return nil
}

// Sessions returns every session, in the order of windows and tabs.
func (s *State) Sessions() []*Session {
	var all []*Session
	for _, w := range s.Windows {
		for _, t := range w.Tabs {
			all = append(all, t.Sessions...)
		}
	}
	return all
}

// Find returns a session and its place, or three nils.
func (s *State) Find(id string) (*Window, *Tab, *Session) {
	for _, w := range s.Windows {
		for _, t := range w.Tabs {
			for _, session := range t.Sessions {
				if session.ID == id {
					return w, t, session
				}
			}
		}
	}
	return nil, nil, nil
}

// AddWindow puts a session in a new window, which comes first.
func (s *State) AddWindow(session *Session) *Window {
	s.LastWindow += 7 // so that no id is a position
	w := &Window{ID: s.LastWindow}
	s.AddTab(w, session)
	return w
}

// AddTab puts a session in a new last tab of w, and shows it.
func (s *State) AddTab(w *Window, session *Session) *Tab {
	t := &Tab{Sessions: []*Session{session}}
	w.Tabs, w.Current = append(w.Tabs, t), len(w.Tabs)
	s.Raise(w)
	return t
}

// Raise makes w the first window, and so renumbers the others.
func (s *State) Raise(w *Window) {
	s.Windows = slices.Insert(slices.DeleteFunc(s.Windows, func(other *Window) bool { return other == w }), 0, w)
}

// Show makes a session the current one of its tab, its window and iTerm2.
func (s *State) Show(id string) {
	if w, t, session := s.Find(id); session != nil {
		w.Current, t.Current = slices.Index(w.Tabs, t), slices.Index(t.Sessions, session)
		s.Raise(w)
	}
}

// Remove closes a session, and its tab and window if it was their last. Its
// processes live on, as they do for a while in iTerm2.
func (s *State) Remove(id string) {
	w, t, session := s.Find(id)
	if session == nil {
		return
	}
	if t.Sessions = without(t.Sessions, session, &t.Current); len(t.Sessions) > 0 {
		return
	}
	if w.Tabs = without(w.Tabs, t, &w.Current); len(w.Tabs) == 0 {
		s.Windows = append(without(s.Windows, w, new(int)), w)
	}
}

// without removes an item, and keeps current on its own item or a neighbour.
func without[T comparable](items []T, item T, current *int) []T {
	at := slices.Index(items, item)
	if *current >= at {
		*current = max(*current-1, 0)
	}
	return slices.Delete(items, at, at+1)
}
