package events

import lru "github.com/hashicorp/golang-lru/v2"

// MarkReported records that a reply has told the client of an event. It may be
// called before the event is published.
func (s *Source) MarkReported(key Key) { s.change(key, func(f *keyState) { f.reported = true }) }

// Silence records that the client is about to cause an event itself, so that it
// is no news. A reply may still have to return its details.
func (s *Source) Silence(key Key) { s.change(key, func(f *keyState) { f.silenced = true }) }

func (s *Source) change(key Key, edit func(*keyState)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.stateOf(key)
	edit(&known)
	s.history.Add(key, known)
}

// Reported reports whether a reply has told the client of an event.
func (s *Source) Reported(key Key) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stateOf(key).reported
}

// IsNews reports whether the client has neither been told of an event nor caused it.
func (s *Source) IsNews(key Key) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.stateOf(key)
	return !known.reported && !known.silenced
}

// Interest is a task of which the client last heard that it runs.
type Interest struct {
	// Title is its command, as a note gives it.
	Title string
	// Thread is the conversation that heard so.
	Thread string
	NoWake bool
	// End is set once the task has ended.
	End *Event
}

// Track records that a reply has shown a task as running.
func (s *Source) Track(task string, in Interest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tracked == nil {
		s.tracked = map[string]*Interest{}
	}
	s.tracked[task] = &in
}

// Untrack records that the client knows of a task's end.
func (s *Source) Untrack(task string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.tracked, task)
}

// Tracked returns the client's interest in a task, if it has one.
func (s *Source) Tracked(task string) (in Interest, isTracked bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.tracked[task]; found != nil {
		return *found, true
	}
	return Interest{}, false
}

// AllTracked returns the client's interest in each task whose end it has not been told.
func (s *Source) AllTracked() map[string]Interest {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make(map[string]Interest, len(s.tracked))
	for task, in := range s.tracked {
		all[task] = *in
	}
	return all
}

// TakeEnded returns a conversation's tracked tasks that have ended, and counts them as reported.
func (s *Source) TakeEnded(thread string) (ended []Interest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for task, in := range s.tracked {
		if in.End == nil || in.Thread != "" && in.Thread != thread {
			continue
		}
		known := s.stateOf(in.End.Key)
		known.reported = true
		s.history.Add(in.End.Key, known)
		delete(s.tracked, task)
		ended = append(ended, *in)
	}
	return ended
}

// MarkShown records that a reply has shown the client this question of a tab.
func (s *Source) MarkShown(tab, question string) { s.shownQuestions().Add(tab, question) }

// Shown returns the question of a tab that the client saw last, if it has seen one.
func (s *Source) Shown(tab string) (question string, wasShown bool) {
	return s.shownQuestions().Get(tab)
}

func (s *Source) shownQuestions() *lru.Cache[string, string] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shown == nil {
		s.shown, _ = lru.New[string, string](remembered) // fails only for a size below 1
	}
	return s.shown
}
