package memory

import (
	"iter"
	"math"
	"slices"
	"time"

	"cuemux/store/history"
)

const (
	halfLife = 24 * time.Hour
	// fadedAfter is the age at which a weight falls to 1%: log2(100) half-lives.
	fadedAfter = 159*time.Hour + 27*time.Minute + 9*time.Second
	mostRuns   = 10_000
)

// weight comes from age alone, so that asking changes nothing.
func weight(run history.Run, now time.Time) float64 {
	return math.Exp2(-float64(max(0, now.Sub(run.Ended))) / float64(halfLife))
}

func isFaded(run history.Run, now time.Time) bool { return now.Sub(run.Ended) > fadedAfter }

func succeeded(run history.Run) bool { return run.Ending == history.Exited && run.ExitCode == 0 }

// Summary describes the runs of one pattern. The rates are weighted by age.
type Summary struct {
	Observations  int     `json:"observations"`
	WeightedTotal float64 `json:"weighted_total"`
	TimeoutRate   float64 `json:"timeout_rate"`
	SuccessRate   float64 `json:"success_rate"`
	AvgDurationMS int64   `json:"avg_duration_ms"`
	MaxDurationMS int64   `json:"max_duration_ms"`
}

func summarize(runs []history.Run, now time.Time) Summary {
	if len(runs) == 0 {
		return Summary{}
	}
	var total, timeouts, successes float64
	var sum, longest int64
	for _, run := range runs {
		w := weight(run, now)
		total += w
		if run.Ending.IsTimeout() {
			timeouts += w
		} else if succeeded(run) {
			successes += w
		}
		sum, longest = sum+run.Duration.Milliseconds(), max(longest, run.Duration.Milliseconds())
	}
	return Summary{len(runs), rounded(total), rounded(timeouts / total), rounded(successes / total), sum / int64(len(runs)), longest}
}

func rounded(x float64) float64 { return math.Round(x*1000) / 1000 }

// Knowledge is what is known about a command's pattern in all projects.
type Knowledge struct {
	Known bool `json:"known"`
	// Summary is nil for an unknown pattern.
	*Summary
	Pattern string `json:"pattern,omitempty"`
	// ThisProject is set where the pattern has run both here and elsewhere.
	ThisProject *Summary `json:"this_project,omitempty"`
}

// Query returns what is recorded about a command's pattern.
func (m *Memory) Query(command string) (Knowledge, error) {
	s, now := m.shape(command), m.now()
	runs, err := m.unfaded(now, func(tx *history.Tx) iter.Seq[history.Run] { return tx.RunsOf(s.pattern) })
	if len(runs) == 0 {
		return Knowledge{}, err
	}
	known := Knowledge{Known: true, Summary: new(summarize(runs, now)), Pattern: s.text}
	here := slices.DeleteFunc(runs, func(run history.Run) bool { return run.Project != m.project })
	if len(here) > 0 && len(here) < known.Observations {
		known.ThisProject = new(summarize(here, now))
	}
	return known, nil
}

// unfaded returns the chosen runs, without those that the next write will prune.
func (m *Memory) unfaded(now time.Time, choose func(*history.Tx) iter.Seq[history.Run]) (runs []history.Run, err error) {
	err = m.view(func(tx *history.Tx) { runs = slices.Collect(choose(tx)) })
	return slices.DeleteFunc(runs, func(run history.Run) bool { return isFaded(run, now) }), err
}

// Stats describes the whole history.
type Stats struct {
	TotalObservations int     `json:"total_observations"`
	UniquePatterns    int     `json:"unique_patterns"`
	TotalWeight       float64 `json:"total_weight"`
	// Oldest and Newest are nil while the history is empty.
	Oldest *time.Time `json:"oldest"`
	Newest *time.Time `json:"newest"`
}

// Stats returns the size of the recorded history of all projects.
func (m *Memory) Stats() (Stats, error) {
	now := m.now()
	runs, err := m.unfaded(now, (*history.Tx).Runs)
	if len(runs) == 0 {
		return Stats{}, err
	}
	patterns := map[history.Digest]bool{}
	for _, run := range runs {
		patterns[run.Pattern] = true
	}
	byAge := func(a, b history.Run) int { return a.Ended.Compare(b.Ended) }
	ended := func(run history.Run) *time.Time { return new(run.Ended.UTC().Truncate(time.Millisecond)) }
	return Stats{
		len(runs), len(patterns), summarize(runs, now).WeightedTotal,
		ended(slices.MinFunc(runs, byAge)), ended(slices.MaxFunc(runs, byAge)),
	}, nil
}
