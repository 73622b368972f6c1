package hosts

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"cuemux/orchestrator/api"
)

// Answer is one host's answer to [Each].
type Answer[T any] struct {
	Host  string
	Value T
	Err   error
}

// Each asks all hosts at once, and returns their answers in the order of their
// names. A host that takes longer than patience gets an error, and goes on
// connecting for the next question. With a mistake in the settings there are no hosts.
func Each[T any](ctx context.Context, s *Set, patience time.Duration, question func(context.Context, *Host) (T, error)) []Answer[T] {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	names, _ := s.Names()
	answers := make([]Answer[T], len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() {
			answer := &answers[i]
			answer.Host = name
			var host *Host
			if host, answer.Err = s.Get(name); answer.Err == nil {
				answer.Value, answer.Err = question(ctx, host)
			}
			if errors.Is(answer.Err, context.DeadlineExceeded) {
				answer.Err = fmt.Errorf("host %s has not answered within %gs", name, patience.Round(time.Second/10).Seconds())
			}
		})
	}
	asking.Wait()
	return answers
}

// ListPatience is how long a list or a search on the command line waits for a
// host: one heartbeat, so that a dead host holds it up for less than a dropped link would.
func (s *Set) ListPatience() time.Duration { return s.local.Config.HostTimeout / heartbeats }

// Ask is [Each] for one request.
func Ask[R any](ctx context.Context, s *Set, patience time.Duration, call api.Call, request api.For[R]) []Answer[R] {
	return Each(ctx, s, patience, func(ctx context.Context, host *Host) (R, error) {
		value, _, err := api.Do(ctx, host, call, request)
		return value, err
	})
}
