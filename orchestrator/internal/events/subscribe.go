package events

import "context"

// backlog bounds the events that a subscription has not taken. The oldest go first.
const backlog = 1024

// Subscription receives every event that is published after it was made.
type Subscription struct {
	source *Source
	wake   chan struct{}
	queue  []Event // guarded by source.mu
}

// Subscribe starts a subscription, which lasts until Close.
func (s *Source) Subscribe() *Subscription {
	subscription := &Subscription{source: s, wake: make(chan struct{}, 1)}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.subscriptions == nil {
		s.subscriptions = map[*Subscription]struct{}{}
	}
	s.subscriptions[subscription] = struct{}{}
	return subscription
}

// Subscribed reports whether anything would receive an event. Tabs have to be
// polled, so the conductor follows them between calls only then.
func (s *Source) Subscribed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.subscriptions) > 0
}

// Next waits for an event, and returns all that have come since the last call.
func (s *Subscription) Next(ctx context.Context) ([]Event, error) {
	for {
		if events := s.Take(); len(events) > 0 {
			return events, nil
		}
		select {
		case <-s.wake:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Take is Next without the wait.
func (s *Subscription) Take() []Event {
	s.source.mu.Lock()
	defer s.source.mu.Unlock()
	events := s.queue
	s.queue = nil
	return events
}

// Close ends the subscription.
func (s *Subscription) Close() {
	s.source.mu.Lock()
	defer s.source.mu.Unlock()
	delete(s.source.subscriptions, s)
}

func (s *Subscription) add(e Event) {
	s.queue = append(s.queue[max(0, len(s.queue)+1-backlog):], e)
	signal(s.wake)
}
