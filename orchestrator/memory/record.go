package memory

import (
	"slices"

	"cuemux/store/history"
)

// Observe makes outcomes count in this process at once, without the database.
// It reports whether recording them would change a circuit.
func (m *Memory) Observe(outcomes ...Outcome) (urgent bool) {
	for _, o := range inOrder(outcomes) {
		run, text := m.stored(o)
		key, now := keyOf(run), m.now()
		m.mu.Lock()
		m.cached(key).add(run)
		recorded := find(m.watch.Circuits(), key, now)
		m.own = unexpired(replaced(m.own, after(merged(recorded, find(m.own, key, now), now), run, text, now)), now)
		m.mu.Unlock()
		changed := after(recorded, run, text, now)
		urgent = urgent || len(changed.Timeouts) != len(recorded.Timeouts) || !changed.Opened.Equal(recorded.Opened)
		if run.Ending == history.Killed {
			m.Withdraw(o.Run)
		}
	}
	return urgent
}

// inOrder sorts by the time of ending, so that a trial follows the timeouts that
// made it one.
func inOrder(outcomes []Outcome) []Outcome {
	return slices.SortedFunc(slices.Values(outcomes), func(a, b Outcome) int {
		return a.Started.Add(a.Duration).Compare(b.Started.Add(b.Duration))
	})
}

// Record observes outcomes, and stores them for all processes in one transaction.
// A task that is stored already is passed over, so after an error or a crash
// just call it again.
func (m *Memory) Record(outcomes ...Outcome) (err error) {
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.recordErr = err
	}()
	if len(outcomes) == 0 {
		return nil
	}
	outcomes = inOrder(outcomes)
	m.Observe(outcomes...)
	return m.update(func(tx *history.Tx) error {
		now, circuits := m.now(), tx.Circuits()
		for _, o := range outcomes {
			run, text := m.stored(o)
			added, err := tx.Add(run)
			if err != nil {
				return err
			}
			if added {
				circuits = replaced(circuits, after(find(circuits, keyOf(run), now), run, text, now))
			}
		}
		return tx.SetCircuits(unexpired(circuits, now))
	})
}

// update changes the database, and leaves it pruned.
func (m *Memory) update(change func(*history.Tx) error) error {
	return m.db.Update(func(tx *history.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		return tx.Prune(m.now().Add(-fadedAfter), mostRuns)
	})
}

// view reads the database, with zsh-tool's history in it.
func (m *Memory) view(read func(*history.Tx)) error {
	_ = m.importZshTool() // Health reports a failure
	return m.db.View(func(tx *history.Tx) error { read(tx); return nil })
}
