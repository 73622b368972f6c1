package memory

import (
	"slices"
	"time"

	"cuemux/store/history"
)

const (
	// A circuit opens after threshold timeouts within window, and stays open for recovery.
	threshold = 3
	window    = time.Hour
	recovery  = 5 * time.Minute
	// untried is how long a half-open circuit waits for its trial.
	untried = 24 * time.Hour
	// skew is how far ahead a stored time may be before the clock counts as set back.
	skew = time.Minute
)

// State is the state of a circuit.
type State string

// The states.
const (
	Closed   State = "closed"
	Open     State = "open"
	HalfOpen State = "half_open"
)

func stateOf(c history.Circuit, now time.Time) State {
	switch {
	case c.Opened.IsZero():
		return Closed
	case untilRetry(c, now) > 0:
		return Open
	}
	return HalfOpen
}

func untilRetry(c history.Circuit, now time.Time) time.Duration {
	return max(0, c.Opened.Add(recovery).Sub(now))
}

// merged joins two views of one circuit as of now. Order and repetition make no difference, so a
// process can merge its own view with the recorded one without knowing how far they overlap.
func merged(a, b history.Circuit, now time.Time) history.Circuit {
	within := func(t time.Time, age time.Duration) bool { return now.Sub(t) < age && t.Sub(now) < skew }
	c := history.Circuit{Key: a.Key, Text: max(a.Text, b.Text)}
	for _, cleared := range []time.Time{a.Cleared, b.Cleared} {
		if within(cleared, untried) && cleared.After(c.Cleared) {
			c.Cleared = cleared
		}
	}
	for _, opened := range []time.Time{a.Opened, b.Opened} {
		if within(opened, untried) && opened.After(c.Cleared) && opened.After(c.Opened) {
			c.Opened = opened
		}
	}
	for _, timeout := range slices.Concat(a.Timeouts, b.Timeouts) {
		known := slices.ContainsFunc(c.Timeouts, func(t history.Timeout) bool { return t.Task == timeout.Task })
		if !known && within(timeout.At, window) && timeout.At.After(c.Cleared) {
			c.Timeouts = append(c.Timeouts, timeout)
		}
	}
	slices.SortFunc(c.Timeouts, func(a, b history.Timeout) int { return a.At.Compare(b.At) })
	if c.Opened.IsZero() && len(c.Timeouts) >= threshold {
		c.Opened = c.Timeouts[threshold-1].At
	}
	return c
}

// after returns a circuit's state after a run. A run that started after the circuit opened is its
// trial. One that was already under way cannot close or reopen it.
func after(c history.Circuit, run history.Run, text string, now time.Time) history.Circuit {
	change := history.Circuit{Text: text}
	isTrial := !c.Opened.IsZero() && run.Ended.Add(-run.Duration).After(c.Opened) && !run.Background
	if run.Ending.IsTimeout() {
		change.Timeouts = []history.Timeout{{Task: run.Task, At: run.Ended, Unanswered: run.Ending == history.Unanswered, After: run.Duration}}
		if isTrial {
			change.Opened = run.Ended
		}
	} else if isTrial && run.Ending == history.Exited {
		change.Cleared = run.Ended
	}
	return merged(c, change, now)
}

// longerTimeout returns the least timeout that is a fair new try for an open
// circuit, or 0 where more time is not known to help.
func longerTimeout(c history.Circuit) time.Duration {
	var longest time.Duration
	for _, timeout := range c.Timeouts {
		if timeout.After == 0 || timeout.Unanswered {
			return 0
		}
		longest = max(longest, timeout.After)
	}
	return 2 * longest
}

func isBlank(c history.Circuit) bool {
	return len(c.Timeouts) == 0 && c.Opened.IsZero() && c.Cleared.IsZero()
}

// find returns the circuit with this key as of now, blank if there is none.
func find(circuits []history.Circuit, key history.Key, now time.Time) history.Circuit {
	blank := history.Circuit{Key: key}
	if i := slices.IndexFunc(circuits, func(c history.Circuit) bool { return c.Key == key }); i >= 0 {
		return merged(blank, circuits[i], now)
	}
	return blank
}

// replaced returns circuits with c in place of the one that has its key.
func replaced(circuits []history.Circuit, c history.Circuit) []history.Circuit {
	circuits = slices.DeleteFunc(circuits, func(old history.Circuit) bool { return old.Key == c.Key })
	if isBlank(c) {
		return circuits
	}
	return append(circuits, c)
}

// unexpired drops the circuits whose timeouts and states have all expired.
func unexpired(circuits []history.Circuit, now time.Time) []history.Circuit {
	return slices.DeleteFunc(circuits, func(c history.Circuit) bool { return isBlank(merged(c, history.Circuit{}, now)) })
}
