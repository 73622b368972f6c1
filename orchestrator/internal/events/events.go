// Package events tells one process what has ended, asked or answered, among
// tasks and tabs alike.
//
// Tasks and the conductor publish. There are two ways to read:
//   - [Source.Wait] serves a call that waits for any or all of some subjects. It
//     checks their present state, so it misses nothing that happened earlier.
//   - [Source.Subscribe] serves whatever reacts to each event once: waking the
//     agent, notices and the dashboard.
//
// It is also the one place that knows what the client has been told (reported.go).
//
// Publishing never blocks, and an event holds no output or other outside text.
package events

import (
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/prompts"
)

// Kind says what happened.
type Kind string

// The kinds.
const (
	// Ended means that a task has its result, or that a tab's program has exited.
	Ended Kind = "ended"
	// Asked means that a task shows a new prompt, or a tab a question.
	Asked Kind = "asked"
	// Answered means that a tab has finished the turn of a dispatch.
	Answered Kind = "answered"
)

// Key identifies an event. Publishing the same key again has no effect.
type Key struct {
	// Subject is a task's id or a tab's target.
	Subject string
	Kind    Kind
	// ID tells a subject's events of one kind apart: a prompt's number, a
	// question's id or a turn's id. It is empty for a task's end.
	ID string
}

// Event is one thing that happened.
type Event struct {
	Key
	At time.Time
	// Tab says that the subject is a tab, not a task.
	Tab bool
	// State is a task's state (store.State), or a turn's outcome.
	State string
	// ExitCode is set for a task that has ended with one.
	ExitCode *int
	// Waiting is the kind of a task's prompt.
	Waiting prompts.Waiting
	// Pane is the tmux pane or iTerm2 session in which a person finds the subject.
	Pane string
	// Thread is the conversation that dispatched, if its client told, and NoWake
	// says that the dispatch opted out of waking it.
	Thread string
	NoWake bool
}

// remembered is how many keys are kept to recognise repeats.
const remembered = 4096

// Source passes events from publishers to readers. Its zero value is ready to use.
type Source struct {
	mu sync.Mutex // guards all below
	// history holds the recent keys, whether published or reported.
	history *lru.Cache[Key, keyState]
	// tracked holds the tasks of which the client last heard that they run.
	tracked map[string]*Interest
	// shown holds, by tab, the id of the question that a reply last showed.
	shown         *lru.Cache[string, string]
	subscriptions map[*Subscription]struct{}
	waiters       map[*waiter]struct{}
}

type keyState struct{ published, reported, silenced bool }

// Publish delivers an event to every subscription, unless it was published before.
func (s *Source) Publish(e Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if in := s.tracked[e.Subject]; in != nil && e.Kind == Ended {
		in.End = &e
	}
	known := s.stateOf(e.Key)
	if known.published {
		return
	}
	known.published = true
	s.history.Add(e.Key, known)
	if e.At.IsZero() {
		e.At = time.Now()
	}
	for subscription := range s.subscriptions {
		subscription.add(e)
	}
	s.wakeWaiters(e.Subject)
}

// stateOf returns what is known of a key. The caller holds mu.
func (s *Source) stateOf(key Key) keyState {
	if s.history == nil {
		s.history, _ = lru.New[Key, keyState](remembered) // fails only for a size below 1
	}
	known, _ := s.history.Get(key)
	return known
}

// signal wakes the reader of a channel with capacity 1, and never blocks.
func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
