package memory

import (
	"fmt"
	"slices"
	"time"

	"cuemux/store/history"
)

// toldNote is a kind of note that a task has had.
type toldNote struct {
	task string
	kind noteKind
}

type noteKind int

const (
	riskNote noteKind = iota
	usualNote
	deadlineNote
	endNote
)

// Running returns the notes for a command that is still running. A task gets
// each note once, so Running may be called for every reply.
func (m *Memory) Running(run Run, elapsed time.Duration) (notes []string) {
	past := m.past(run)
	notes = m.tell(notes, run, riskNote, risk(past, run, m.now()))
	if usual, count := usualOf(past); usual >= time.Second {
		notes = m.tell(notes, run, usualNote, fmt.Sprintf("A.L.A.N.: this usually takes %s (%s)", brief(usual), plural(count, "run")))
	}
	if run.nearsLimit(elapsed) {
		notes = m.tell(notes, run, deadlineNote, fmt.Sprintf("A.L.A.N.: this has taken over 80%% of its %s timeout", brief(run.Timeout)))
	}
	return notes
}

// Remarks returns the notes for an outcome that has been observed. A task gets
// each note once.
func (m *Memory) Remarks(o Outcome) (notes []string) {
	run, text := m.stored(o)
	past, now := m.past(o.Run), m.now()
	switch run.Ending {
	case history.TimedOut, history.Unanswered:
		m.mu.Lock()
		c := m.circuit(keyOf(run), now)
		m.mu.Unlock()
		if stateOf(c, now) != Open {
			return m.tell(notes, o.Run, riskNote, risk(past, o.Run, now))
		}
		way := "background=true"
		if longerTimeout(c) > 0 {
			way += " or a much longer timeout"
		}
		// Only a refusal says NEVERHANG: clients look for that word.
		return m.tell(notes, o.Run, endNote, fmt.Sprintf(
			"A.L.A.N.: `%s` keeps timing out, so for %s it runs only with %s", text, seconds(untilRetry(c, now)), way))
	case history.Exited:
		if o.nearsLimit(o.Duration) {
			past = slices.Insert(past, 0, run)
		}
		notes = m.tell(notes, o.Run, riskNote, risk(past, o.Run, now))
		if count := consecutiveFailures(run, past); count > 0 && count%3 == 0 {
			notes = m.tell(notes, o.Run, endNote, fmt.Sprintf("A.L.A.N.: this same command has failed %d times running", count))
		}
	}
	return notes
}

// Usual returns how long a command usually takes in a project, or 0 if that is
// unknown. It never waits, so the first call for a pattern gives 0.
func (m *Memory) Usual(project, command string) time.Duration {
	usual, _ := usualOf(m.past(Run{Project: project, Command: command}))
	return usual
}

// past returns the other runs of a run's pattern that are cached, newest first.
func (m *Memory) past(run Run) []history.Run {
	key, now := m.key(run), m.now()
	m.mu.Lock()
	runs := m.recentOf(key, now)
	m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(runs), func(other history.Run) bool {
		return other.Task == run.TaskID || other.Ending == history.Killed || isFaded(other, now)
	})
}

func (m *Memory) tell(notes []string, run Run, kind noteKind, note string) []string {
	if note == "" {
		return notes
	}
	if told, _ := m.told.ContainsOrAdd(toldNote{run.TaskID, kind}, struct{}{}); told {
		return notes
	}
	return append(notes, note)
}

// risk returns the note for a pattern that may not finish in time, if it is one.
func risk(past []history.Run, run Run, now time.Time) string {
	if run.Timeout == 0 {
		return ""
	}
	if rate := summarize(past, now).TimeoutRate; rate > 0.5 {
		advice := "give it a longer timeout, or background=true"
		if past[slices.IndexFunc(past, func(run history.Run) bool { return run.Ending.IsTimeout() })].Ending == history.Unanswered {
			advice = "it was waiting for input, so more time would not help: answer its prompt, or give it stdin"
		}
		return fmt.Sprintf("A.L.A.N.: this pattern has timed out %.0f%% of the time (%s); %s", 100*rate, plural(len(past), "run"), advice)
	}
	if took := durations(past); len(took) > 0 && run.nearsLimit(slices.Max(took)) {
		return fmt.Sprintf("A.L.A.N.: this pattern has taken %s, over 80%% of this %s timeout; consider a longer one", brief(slices.Max(took)), brief(run.Timeout))
	}
	return ""
}

func (r Run) nearsLimit(took time.Duration) bool {
	return r.Timeout > 0 && !r.WhenStuck && took > r.Timeout/5*4
}

// durations returns how long the runs took that ended by themselves.
func durations(runs []history.Run) (took []time.Duration) {
	for _, run := range runs {
		if run.Ending == history.Exited {
			took = append(took, run.Duration)
		}
	}
	return took
}

// usualOf returns the median duration. Failures tend to end early, so they count
// only where nothing has succeeded.
func usualOf(runs []history.Run) (usual time.Duration, count int) {
	if slices.ContainsFunc(runs, succeeded) {
		runs = slices.DeleteFunc(slices.Clone(runs), func(run history.Run) bool { return !succeeded(run) })
	}
	took := durations(runs)
	if len(took) == 0 {
		return 0, 0
	}
	slices.Sort(took)
	return took[len(took)/2], len(took)
}

// consecutiveFailures counts how many times in a row the very same command has failed, up to and
// including last. A success or a long pause ends the row.
func consecutiveFailures(last history.Run, past []history.Run) (count int) {
	if succeeded(last) {
		return 0
	}
	for _, run := range past {
		if run.Command != last.Command || !run.Ended.Before(last.Ended) {
			continue
		}
		if succeeded(run) || last.Ended.Sub(run.Ended) > window {
			break
		}
		last = run
		count++
	}
	return count + 1
}

func brief(d time.Duration) string {
	if d < 10*time.Second {
		return d.Round(100 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
