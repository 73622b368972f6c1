package memory

import (
	"fmt"
	"slices"

	"cuemux/store/history"
)

// Record stores outcomes for all processes, in one transaction. A task that is
// stored already is passed over, so after an error or a crash just call it again.
func (m *Memory) Record(outcomes ...Outcome) error {
	if len(outcomes) == 0 {
		return nil
	}
	type named struct {
		history.Run
		text string
	}
	runs := make([]named, len(outcomes))
	for i, o := range outcomes {
		if runs[i].Run, runs[i].text = m.stored(o); o.Killed {
			m.Withdraw(o.Run)
		}
	}
	slices.SortFunc(runs, func(a, b named) int { return a.Ended.Compare(b.Ended) })
	err := m.update(func(tx *history.Tx) error {
		now, circuits := m.now(), tx.Circuits()
		for _, run := range runs {
			added, err := tx.Add(run.Run)
			if err != nil {
				return err
			}
			if added {
				circuits = replaced(circuits, after(find(circuits, keyOf(run.Run), now), run.Run, run.text, now))
			}
		}
		return tx.SetCircuits(unexpired(circuits, now))
	})
	m.mu.Lock()
	defer m.mu.Unlock()
	m.recordErr = err
	return err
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

// importRuns adds what zsh-tool has recorded since the last import. Its runs
// belong to no project, and so open no circuit.
func (m *Memory) importRuns() error {
	stamp, imported := m.db.ZshToolStamp(), ""
	if stamp == "" {
		return nil
	}
	err := m.db.View(func(tx *history.Tx) error { imported = tx.Imported(); return nil })
	if err != nil || imported == stamp {
		return err
	}
	runs, err := m.db.ZshToolRuns(mostRuns)
	if err != nil {
		return fmt.Errorf("zsh-tool's history in %s was not imported: %w", m.db, err)
	}
	for i, run := range runs {
		s := shapeOf(run.Text)
		runs[i].Pattern, runs[i].Command = s.pattern, s.command
	}
	return m.update(func(tx *history.Tx) error {
		for _, run := range runs {
			if _, err := tx.Add(run.Run); err != nil {
				return err
			}
		}
		return tx.SetImported(stamp)
	})
}
