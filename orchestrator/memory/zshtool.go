package memory

import (
	"errors"
	"fmt"
	"os/exec"
	"time"

	"cuemux/store/history"
)

// importRetry is the pause before a failed import is tried again.
const importRetry = 30 * time.Second

// importZshTool imports once in a process's life, if that works.
func (m *Memory) importZshTool() error {
	m.importing.Lock()
	defer m.importing.Unlock()
	if now := m.now(); m.importTried.IsZero() || m.importErr != nil && now.Sub(m.importTried) > importRetry {
		m.importTried = now
		if m.importErr = m.importRuns(); errors.Is(m.importErr, exec.ErrNotFound) {
			m.importErr = nil // cuemux does not need sqlite3
		}
	}
	return m.importErr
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
