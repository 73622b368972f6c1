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
	runs = slices.DeleteFunc(runs, func(run history.Run) bool {
		return slices.ContainsFunc(r.runs, func(known history.Run) bool { return known.Task == run.Task })
	})
	if len(runs) > 0 {
		r.runs = latest(slices.Concat(runs, r.runs))
	}
}

func latest(runs []history.Run) []history.Run {
	slices.SortStableFunc(runs, func(a, b history.Run) int { return b.Ended.Compare(a.Ended) })
	return runs[:min(len(runs), recentCount)]
}

// cached returns a key's entry in the cache, adding one if need be. The caller holds mu.
func (m *Memory) cached(key history.Key) *recentRuns {
	recent, cached := m.recent.Get(key)
	if !cached {
		recent = &recentRuns{}
		m.recent.Add(key, recent)
	}
	return recent
}

// recentOf returns what is cached at once, and refreshes it in the background
// if it is stale. It needs mu.
func (m *Memory) recentOf(key history.Key, now time.Time) []history.Run {
	recent := m.cached(key)
	if !recent.loading && now.Sub(recent.loaded).Abs() > freshFor {
		recent.loading, recent.loaded = true, now
		m.loading.Go(func() { m.load(key, recent) })
	}
	return recent.runs
}

// load reads a pattern's latest runs into the cache. It drops older ones as it goes: a busy pattern
// has thousands of runs, and sorting them all would take a core from the command.
func (m *Memory) load(key history.Key, into *recentRuns) {
	var runs []history.Run
	_ = m.view(func(tx *history.Tx) { // after an error the notes lack history, and Health reports it
		var tooOld time.Time
		for run := range tx.RunsOf(key.Pattern) {
			if run.Ended.Before(tooOld) || run.Project != key.Project && run.Project != 0 {
				continue
			}
			if runs = append(runs, run); len(runs) == 2*recentCount {
				runs = latest(runs)
				tooOld = runs[recentCount-1].Ended
			}
		}
	})
	m.mu.Lock()
	defer m.mu.Unlock()
	into.add(runs...)
	into.loading = false
}
