package events

import (
	"context"
	"slices"
	"time"
)

// Wait says what one call waits for.
type Wait struct {
	Subjects []string
	// All waits for every subject, not for the first.
	All     bool
	Timeout time.Duration
	// Due reports whether the subject at this index has something to report now.
	// It is called for every subject at the start, after each event or change of
	// any of them, and at the timeout, always from the waiting goroutine.
	Due func(index int) (bool, error)
	// Recheck also calls Due at this interval, for rules that depend on time.
	Recheck time.Duration
}

type waiter struct {
	subjects []string
	wake     chan struct{}
}

// Wait returns once one subject, or with All each, is due, or else at the
// timeout, with reached false. It consumes nothing.
func (s *Source) Wait(ctx context.Context, wait Wait) (due []bool, reached bool, err error) {
	w := &waiter{wait.Subjects, make(chan struct{}, 1)}
	defer s.register(w)() // before the first check, so that no change falls between the two
	deadline := time.Now().Add(wait.Timeout)
	due = make([]bool, len(wait.Subjects))
	for {
		left := time.Until(deadline)
		for i := range due {
			if due[i], err = wait.Due(i); err != nil {
				return nil, false, err
			}
		}
		reached = !slices.Contains(due, false) || !wait.All && slices.Contains(due, true)
		if reached || left <= 0 {
			return due, reached, nil
		}
		pause := time.Until(deadline)
		if wait.Recheck > 0 {
			pause = min(pause, wait.Recheck)
		}
		select {
		case <-w.wake:
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
	}
}

// Changed makes the waits on a subject check it again, as after new output.
// Subscriptions get nothing.
func (s *Source) Changed(subject string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wakeWaiters(subject)
}

func (s *Source) register(w *waiter) (unregister func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiters == nil {
		s.waiters = map[*waiter]struct{}{}
	}
	s.waiters[w] = struct{}{}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.waiters, w)
	}
}

// wakeWaiters makes the waits on a subject check it again. The caller holds mu.
func (s *Source) wakeWaiters(subject string) {
	for w := range s.waiters {
		if slices.Contains(w.subjects, subject) {
			signal(w.wake)
		}
	}
}
