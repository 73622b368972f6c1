package memory

import (
	"slices"
	"time"

	"cuemux/store/history"
)

const (
	// recentCount is how many of a pattern's runs the notes look at.
	recentCount = 50
	// freshFor is how long other processes' runs may go unseen by the notes.
	freshFor = 2 * time.Second
)

// recentRuns caches the latest runs of a pattern in a project. Memory.mu guards it.
type recentRuns struct {
	// runs, newest first, is replaced and never changed, so it may be read unlocked.
	runs    []history.Run
	loaded  time.Time
	loading bool
}

func (r *recentRuns) add(runs ...history.Run) {
	runs = latest(slices.Concat(r.runs, runs))
	r.runs = slices.Clone(runs)
}

func latest(runs []history.Run) []history.Run {
	slices.SortStableFunc(runs, func(a, b history.Run) int { return b.Ended.Compare(a.Ended) })
	kept := runs[:0]
	for _, run := range runs {
		if len(kept) < recentCount && !slices.ContainsFunc(kept, func(k history.Run) bool { return k.Task == run.Task }) {
			kept = append(kept, run)
		}
	}
	return kept
}

// recentOf returns what is cached at once, and refreshes it in the background
// if it is stale. It needs mu.
func (m *Memory) recentOf(key history.Key, now time.Time) *recentRuns {
	recent, cached := m.recent.Get(key)
	if !cached {
		recent = &recentRuns{}
		m.recent.Add(key, recent)
	}
	if !recent.loading && now.Sub(recent.loaded).Abs() > freshFor {
		recent.loading, recent.loaded = true, now
		m.loading.Go(func() { m.load(key, recent, now) })
	}
	return recent
}

func (m *Memory) load(key history.Key, into *recentRuns, now time.Time) {
	runs, _ := m.runsOf(key.Pattern, now) // notes can do without, and Health says why
	runs = latest(slices.DeleteFunc(runs, func(run history.Run) bool { return run.Project != key.Project && run.Project != 0 }))
	m.mu.Lock()
	defer m.mu.Unlock()
	into.add(runs...)
	into.loading = false
}

// Close waits for reads in the background, which never take long.
func (m *Memory) Close() { m.loading.Wait() }
