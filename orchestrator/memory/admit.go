package memory

import (
	"fmt"
	"slices"
	"time"

	"cuemux/orchestrator/internal/advice"
	"cuemux/store/history"
)

// trialGrace is the time that a trial gets past its timeout, to be ended and recorded.
const trialGrace = 15 * time.Second

// Admit decides whether a command may start. Its only error is NEVERHANG's
// refusal. Call [Memory.Withdraw] if an admitted command does not start.
func (m *Memory) Admit(run Run) (notes []string, err error) {
	key, now := m.key(run), m.now()
	m.mu.Lock()
	c := m.circuit(key, now)
	m.recentOf(key, now) // starts loading the pattern's runs, for the notes
	m.mu.Unlock()

	givenMoreTime := run.TimeoutChosen && longerTimeout(c) > 0 && run.Timeout >= longerTimeout(c)
	switch state := stateOf(c, now); {
	case state == Closed || run.Timeout == 0:
		return nil, nil
	case state == Open && !givenMoreTime:
		retry := "Retry in " + seconds(untilRetry(c, now))
		if longer := longerTimeout(c); longer > 0 && (run.LongestTimeout == 0 || longer <= run.LongestTimeout) {
			retry += ", or now with a timeout of at least " + seconds(longer)
		}
		return nil, refusal(c, retry)
	}
	trial := m.claim(history.Trial{Key: key, Opened: c.Opened, Task: run.TaskID, Until: now.Add(run.Timeout + trialGrace)}, now)
	if trial.Task != run.TaskID {
		return nil, refusal(c, fmt.Sprintf("Task %s is its one trial: wait for that (%s at most)", trial.Task, seconds(trial.Until.Sub(now))))
	}
	return []string{"NEVERHANG: the circuit is half open, and this run is its trial; a timeout opens it again"}, nil
}

// Withdraw releases a run's claim to be a trial, for a run that never started or was killed.
func (m *Memory) Withdraw(run Run) {
	key, now := m.key(run), m.now()
	without := func(trials []history.Trial) []history.Trial {
		return slices.DeleteFunc(trials, func(t history.Trial) bool { return t.Task == run.TaskID })
	}
	m.mu.Lock()
	m.trials = without(m.trials)
	state := stateOf(m.circuit(key, now), now)
	m.mu.Unlock()
	if state != Closed {
		_ = m.db.ChangeTrials(without) // after an error, the claim expires by itself
	}
}

// claim tries to make wanted the trial of its circuit. It returns the trial that holds the claim,
// which is another task's if that came first.
func (m *Memory) claim(wanted history.Trial, now time.Time) (holder history.Trial) {
	contend := func(trials []history.Trial) []history.Trial {
		trials = slices.DeleteFunc(trials, func(t history.Trial) bool {
			return !now.Before(t.Until) || t.Key == wanted.Key && t.Opened.Before(wanted.Opened)
		})
		if i := slices.IndexFunc(trials, func(t history.Trial) bool { return t.Key == wanted.Key }); i >= 0 {
			holder = trials[i]
			return trials
		}
		holder = wanted
		return append(trials, wanted)
	}
	if m.db.ChangeTrials(contend) != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.trials = contend(m.trials)
	}
	return holder
}

// circuit merges the recorded circuit with what this process has seen. The caller holds mu.
func (m *Memory) circuit(key history.Key, now time.Time) history.Circuit {
	return merged(find(m.watch.Circuits(), key, now), find(m.own, key, now), now)
}

func refusal(c history.Circuit, retry string) error {
	instead := "pass background=true if it is meant to run long"
	if n := len(c.Timeouts); n > 0 && c.Timeouts[n-1].Unanswered {
		instead = "as it was waiting for input, pass background=true and answer its prompt"
	}
	return advice.Errorf("NEVERHANG: the circuit for `%s` is open after repeated timeouts, so this was not run; other commands run as usual. %s; or %s",
		c.Text, retry, instead).Next("or, once the cause is fixed, call %s", advice.ResetCircuit)
}

// seconds rounds up, so that a retry after that time is admitted.
func seconds(d time.Duration) string { return fmt.Sprintf("%ds", (d+time.Second-1)/time.Second) }
