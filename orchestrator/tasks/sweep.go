package tasks

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"cuemux/orchestrator/config"
	"cuemux/store"
)

// sweepEvery is how often retention is applied, unless logs grow fast.
const sweepEvery = time.Hour

// sweeper decides when. There is no daemon, so whoever ends a task may sweep.
type sweeper struct {
	// ended says that this process has ended a task, and grown that logs have
	// grown enough for a sweep before its time.
	ended, grown atomic.Bool

	mu   sync.Mutex // guards next, and is held during a sweep
	next time.Time
}

// count notes an ended task's log. A sweep comes about each time that a
// sixteenth of the size limit has been written. Chance decides, since that adds
// up over processes that each write little, with no shared counter.
func (s *sweeper) count(written int64, limits config.Limits) {
	const filesOfATask = 20 << 10 // its folder and small files, in whole blocks
	s.ended.Store(true)
	if rand.Int64N(limits.KeepBytes/16+1) < filesOfATask+min(written, limits.LogBytes) {
		s.grown.Store(true)
	}
}

// finishSweep keeps a process that exits after one command from never sweeping.
func (ts *Tasks) finishSweep() {
	if ts.sweeper.ended.Load() {
		ts.sweepIfDue()
	}
}

func (ts *Tasks) sweepIfDue() {
	s, limits := &ts.sweeper, ts.config.Limits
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
