package memory

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"cuemux/store/history"
)

// Standing is the state of one circuit, or of a project's worst.
type Standing struct {
	State          State `json:"state"`
	RecentFailures int   `json:"recent_failures"`
	// OpenedAt (Unix time) and TimeUntilRetry (seconds) are nil while closed.
	OpenedAt       *float64 `json:"opened_at"`
	TimeUntilRetry *float64 `json:"time_until_retry"`
}

// CircuitStatus describes a pattern that has timed out lately.
type CircuitStatus struct {
	Pattern string `json:"pattern"`
	Standing
}

// Status describes a project's circuits. Its RecentFailures counts the last
// hour's timeouts in all of them.
type Status struct {
	Standing
	FailureThreshold int `json:"failure_threshold"`
	RecoveryTimeout  int `json:"recovery_timeout"`
	// Circuits has the worst first.
	Circuits []CircuitStatus `json:"circuits"`
}

// Status returns the project's circuits as [Memory.Admit] sees them.
func (m *Memory) Status() Status {
	now := m.now()
	status := Status{Standing{State: Closed}, threshold, int(recovery.Seconds()), []CircuitStatus{}}
	failures := 0
	for _, c := range m.circuits(now) {
		standing := Standing{State: stateOf(c, now), RecentFailures: len(c.Timeouts)}
		if standing.State != Closed {
			standing.OpenedAt = new(float64(c.Opened.UnixMilli()) / 1000)
			standing.TimeUntilRetry = new(math.Ceil(untilRetry(c, now).Seconds()))
		}
		status.Circuits = append(status.Circuits, CircuitStatus{c.Text, standing})
		failures += len(c.Timeouts)
	}
	if len(status.Circuits) > 0 {
		status.Standing = status.Circuits[0].Standing
	}
	status.RecentFailures = failures
	return status
}

// circuits returns the project's circuits that have timeouts or are not closed, the last opened
// first.
func (m *Memory) circuits(now time.Time) (circuits []history.Circuit) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, c := range slices.Concat(m.watch.Circuits(), m.own) {
		if c.Project == m.project {
			circuits = replaced(circuits, merged(c, find(circuits, c.Key, now), now))
		}
	}
	circuits = slices.DeleteFunc(circuits, func(c history.Circuit) bool { return len(c.Timeouts) == 0 && c.Opened.IsZero() })
	slices.SortFunc(circuits, func(a, b history.Circuit) int {
		return cmp.Or(b.Opened.Compare(a.Opened), len(b.Timeouts)-len(a.Timeouts), cmp.Compare(a.Text, b.Text))
	})
	return circuits
}

// Reset closes the circuit of a command and forgets its timeouts, or with ""
// those of the whole project. It returns how many circuits that was. After an
// error the reset holds in this process only.
func (m *Memory) Reset(command string) (count int, err error) {
	now, pattern := m.now().Round(0), m.shape(command).pattern
	chosen := slices.DeleteFunc(m.circuits(now), func(c history.Circuit) bool {
		return command != "" && c.Pattern != pattern && c.Text != command // Status shows the text
	})
	if len(chosen) == 0 {
		return 0, nil
	}
	cleared := func(circuits []history.Circuit) []history.Circuit {
		for _, c := range chosen {
			circuits = replaced(circuits, history.Circuit{Key: c.Key, Cleared: now})
		}
		return circuits
	}
	m.mu.Lock()
	m.own = cleared(m.own)
	m.mu.Unlock()
	return len(chosen), m.update(func(tx *history.Tx) error { return tx.SetCircuits(cleared(tx.Circuits())) })
}

// damageShown is how long a file that was set aside is reported.
const damageShown = 24 * time.Hour

// Health is the memory's part of zsh_health.
type Health struct {
	Neverhang Status
	Alan      Stats
	// Problems says why the memory is degraded. Commands run all the same.
	Problems []string
}

// Health tries the database, by writing to it and reading it.
func (m *Memory) Health() Health {
	var health Health
	err := m.update(func(tx *history.Tx) error { tx.Circuits(); return nil })
	if !errors.Is(err, history.ErrLocked) {
		var readErr error
		health.Alan, readErr = m.Stats()
		importErr := m.importZshTool()
		m.mu.Lock()
		err = cmp.Or(err, readErr, m.recordErr, importErr)
		m.mu.Unlock()
	}
	if err != nil {
		health.Problems = append(health.Problems, err.Error())
	}
	if path, at := m.db.LastDamage(); path != "" && m.now().Sub(at) < damageShown {
		health.Problems = append(health.Problems,
			fmt.Sprintf("the history database was damaged and has begun anew; the old one is set aside as %s, which you may delete", path))
	}
	health.Neverhang = m.Status()
	return health
}
