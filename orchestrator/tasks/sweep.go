package tasks

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/clock"
	"cuemux/store"
)

// sweepEvery is how often retention is applied, unless logs grow fast.
const sweepEvery = time.Hour

// sweeper decides when retention is applied. There is no daemon, so every server keeps a timer, and
// every process checks when it ends a task and when it exits.
type sweeper struct {
	// grown says that logs have grown enough for a sweep before its time.
	grown atomic.Bool

	mu   sync.Mutex // guards next, and is held during a sweep
	next time.Time
}

// count notes an ended task's log. A sweep comes about each time that a sixteenth of the size limit
// has been written. The choice is random, weighted by the log's size, so that many short-lived
// processes need no shared counter.
func (s *sweeper) count(written int64, limits config.Limits) {
	const filesOfATask = 20 << 10 // its folder and small files, in whole blocks
	if rand.Int64N(limits.KeepBytes/16+1) < filesOfATask+min(written, limits.LogBytes) {
		s.grown.Store(true)
	}
}

// sweepOnTime applies the retention while a server runs, though no task ends.
func (ts *Tasks) sweepOnTime() {
	const afterStart, shortestGap = time.Second, 100 * time.Millisecond
	for pause := afterStart; clock.Sleep(ts.life, pause) == nil; pause = max(min(sweepEvery, ts.config.Limits.KeepFor)/4, shortestGap) {
		ts.sweepIfDue()
	}
}

func (ts *Tasks) sweepIfDue() {
	s, limits := &ts.sweeper, ts.config.Limits
	if ts.config.ReadOnly || !ts.config.Home.HasHadTasks() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	gap := min(sweepEvery, limits.KeepFor)
	if !time.Now().Before(s.next) {
		s.next = ts.config.Home.SweptAt().Add(gap)
	}
	if s.grown.Swap(false) || !time.Now().Before(s.next) {
		s.next = time.Now().Add(gap)
		ts.Sweep(ts.life, store.Retention{Age: limits.KeepFor, Bytes: limits.KeepBytes})
	}
}

// Sweep removes the finished tasks that the retention does not keep.
func (ts *Tasks) Sweep(ctx context.Context, keep store.Retention) store.Swept {
	for _, folder := range ts.config.Home.AllLive() {
		if t, err := ts.load(folder); err == nil && t.lease == nil && !t.process().Alive() {
			_, _ = t.Status(ctx, noWait) // ends it as lost
		}
	}
	swept := ts.config.Home.Sweep(keep, time.Now())
	swept.Bytes += ts.checkpoints().Sweep(ctx)
	return swept
}
