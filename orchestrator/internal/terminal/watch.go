package terminal

import (
	"context"
	"time"

	"cuemux/orchestrator/internal/clock"
)

const (
	// watchTick is how often a watch asks its adapters what has changed.
	watchTick = 50 * time.Millisecond
	// reprobeInterval is how often the processes of an unchanged screen are read again.
	reprobeInterval = time.Second
	// slowestPoll bounds the pause between two snapshots of a slow terminal program.
	slowestPoll = time.Second
)

// Watch follows terminals, and reads only those that may have changed. All the
// watches of a [Set] share their snapshots and one sampler of tmux. A Watch holds
// no resources, and is not safe for concurrent use.
type Watch struct {
	set       *Set
	terminals []Terminal
	// gap is the least time between two snapshots of one terminal.
	gap     time.Duration
	updates []Update
	// cost is how long each adapter last took.
	cost map[adapter]time.Duration
}

// Update is the latest that a [Watch] knows of one terminal.
type Update struct {
	Snapshot
	// AsOf is the last time at which the snapshot is known to have been current.
	// Timing rules go by it, so that a stalled poll never looks like silence.
	AsOf time.Time
	// Changed says that the screen or the processes were read since the last update.
	Changed bool
	probed  time.Time
}

// Watch returns a watch that reads a busy terminal at most once in gap.
func (s *Set) Watch(gap time.Duration, terminals ...Terminal) *Watch {
	w := &Watch{set: s, gap: gap, cost: map[adapter]time.Duration{}}
	for _, t := range terminals {
		t.listed = nil
		w.terminals = append(w.terminals, t)
	}
	return w
}

// Next returns an update for each terminal: the first time at once, and from then
// on after a short pause. The slice is valid until the next call.
func (w *Watch) Next(ctx context.Context) ([]Update, error) {
	first := w.updates == nil
	if first {
		w.updates = make([]Update, len(w.terminals))
	} else if err := clock.Sleep(ctx, watchTick); err != nil {
		return nil, err
	}
	due := map[adapter][]int{}
	table := newProcessTable(len(w.terminals))
	for i, t := range w.terminals {
		if first || w.advance(ctx, &w.updates[i], t, table) {
			due[t.adapter()] = append(due[t.adapter()], i)
		}
	}
	for through, indexes := range due {
		started := time.Now()
		if err := w.read(ctx, indexes); err != nil {
			return nil, err
		}
		w.cost[through] = time.Since(started)
	}
	return w.updates, nil
}

// advance brings an update forward without reading the screen, and reports
// whether the screen must be read now.
func (w *Watch) advance(ctx context.Context, u *Update, t Terminal, table processTable) (due bool) {
	u.Changed = false
	if u.Closed {
		u.AsOf = time.Now()
		return false
	}
	if shared, found := w.set.recent.Get(t.Key()); found && shared.Taken.After(u.Taken) {
		u.take(shared)
	}
	asOf, unchanged := t.adapter().unchanged(ctx, t, *u)
	if !unchanged {
		return time.Since(u.Taken) >= max(w.gap, min(4*w.cost[t.adapter()], slowestPoll))
	}
	if asOf.After(u.AsOf) {
		u.AsOf = asOf
	}
	if u.AsOf.Sub(u.probed) >= reprobeInterval {
		u.Snapshot, u.Changed, u.probed = u.of(t, table), true, u.AsOf
	}
	return false
}

func (u *Update) take(s Snapshot) {
	u.Snapshot, u.Changed, u.probed = s, true, s.Taken
	if s.Taken.After(u.AsOf) {
		u.AsOf = s.Taken
	}
}

func (w *Watch) read(ctx context.Context, indexes []int) error {
	terminals := make([]Terminal, len(indexes))
	for n, i := range indexes {
		terminals[n] = w.terminals[i]
	}
	snapshots, err := Snapshots(ctx, 0, terminals...)
	for n, snapshot := range snapshots {
		w.updates[indexes[n]].take(snapshot)
		w.set.recent.Add(terminals[n].Key(), snapshot)
	}
	return err
}
