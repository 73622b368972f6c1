package pool

import (
	"context"
	"sync"
	"time"
)

const (
	// tidyDelay lets a short command finish and a dismissed runner exit first.
	tidyDelay = 40 * time.Millisecond
	// tidyGap bounds how often a burst of commands calls tmux.
	tidyGap = 400 * time.Millisecond
)

// tidier moves the view and closes old windows, in the background so that no reply waits.
type tidier struct {
	launcher *launcher
	// running allows one tidy at a time. A slow one could otherwise move the view
	// back after a later one had moved it on.
	running chan struct{}

	mu    sync.Mutex  // guards all below
	timer *time.Timer // nil unless a tidy is due
	last  time.Time
	// newest is the pane of a task that the view has not been moved to, and started when that began.
	newest  string
	started time.Time
}

func newTidier(l *launcher) *tidier { return &tidier{launcher: l, running: make(chan struct{}, 1)} }

// soon schedules a tidy, which moves the view to the pane newest unless that is "".
func (t *tidier) soon(newest string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if newest != "" {
		t.newest, t.started = newest, time.Now()
	}
	if t.timer == nil {
		t.timer = time.AfterFunc(max(tidyDelay, time.Until(t.last.Add(tidyGap))), func() { t.tidy(context.Background()) })
	}
}

func (t *tidier) tidy(ctx context.Context) {
	select {
	case t.running <- struct{}{}:
		defer func() { <-t.running }()
	case <-ctx.Done():
		return
	}
	t.mu.Lock()
	newest, started, due := t.newest, t.started, t.timer != nil
	t.timer, t.last, t.newest = nil, time.Now(), ""
	t.mu.Unlock()
	// A window may have gone between the listing and the kill, which makes the call fail.
	for try := 0; due && try < 2; try++ {
		due = t.launcher.knownSession().Tidy(ctx, newest, started) != nil
	}
}

// close does what is due at once, within the time that a client gives a server
// to stop.
func (t *tidier) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	t.tidy(ctx)
}
