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

// tidier moves the view and closes old windows, away from any reply.
type tidier struct {
	launcher *launcher
	// turn is held through a tidy: a slow one would turn the view back after the next.
	turn chan struct{}

	mu    sync.Mutex  // guards all below
	timer *time.Timer // nil unless a tidy is due
	last  time.Time
	// newest is the pane of a task that the view has not been moved to.
	newest string
}

func newTidier(l *launcher) *tidier { return &tidier{launcher: l, turn: make(chan struct{}, 1)} }

func (t *tidier) soon(newest string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if newest != "" {
		t.newest = newest
	}
	if t.timer == nil {
		t.timer = time.AfterFunc(max(tidyDelay, time.Until(t.last.Add(tidyGap))), func() { t.tidy(context.Background()) })
	}
}

func (t *tidier) tidy(ctx context.Context) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return
	}
	t.mu.Lock()
	newest, due := t.newest, t.timer != nil
	t.timer, t.last, t.newest = nil, time.Now(), ""
	t.mu.Unlock()
	// A window may have gone between the look and the kill, which ends the call.
	for try := 0; due && try < 2; try++ {
		due = t.launcher.knownSession().Tidy(ctx, newest) != nil
	}
}

// close does what is due at once, within the time that a client gives a server
// to stop.
func (t *tidier) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	t.tidy(ctx)
}
