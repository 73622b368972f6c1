package orchestrator

import (
	"context"
	"sync"
	"time"

	"cuemux/store"
)

// sweepEvery is how often retention is applied, unless logs grow fast.
const sweepEvery = time.Hour

// sweeper decides when. There is no daemon, so whoever ends a task may sweep.
type sweeper struct {
	mu sync.Mutex // guards all below, and is held during a sweep
	// written counts log bytes since the last sweep; none is due before next.
	written int64
	next    time.Time
}

func (ts *Tasks) sweepIfDue(written int64) {
	s, limits := &ts.sweeper, ts.config.Limits
	s.mu.Lock()
	defer s.mu.Unlock()
	gap := min(sweepEvery, limits.KeepFor)
	s.written += min(written, limits.LogBytes)
	if !time.Now().Before(s.next) {
		s.next = ts.config.Home.SweptAt().Add(gap)
	}
	if s.written > limits.KeepBytes/16 || !time.Now().Before(s.next) {
		s.written, s.next = 0, time.Now().Add(gap)
		ts.Sweep(ts.life, store.Retention{Age: limits.KeepFor, Bytes: limits.KeepBytes})
	}
}

// Sweep removes the finished tasks that the retention does not keep.
func (ts *Tasks) Sweep(ctx context.Context, keep store.Retention) store.Swept {
	var strangers []*Task
	for _, folder := range ts.config.Home.AllLive() {
		if t, err := ts.load(folder); err == nil && t.lease == nil {
			strangers = append(strangers, t)
		}
	}
	for _, t := range strangers { // a task whose runner has died is live no more
		_, _ = t.Status(ctx, noWait)
	}
	return ts.config.Home.Sweep(keep, time.Now())
}
