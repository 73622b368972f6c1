package memory

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"cuemux/store/history"
)

func TestASummaryCountsExitZeroAsSuccess(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	w.record(m, w.end(w.run("sleep 1"), time.Second, 0), w.end(w.run("sleep  2"), 2*time.Second, 0),
		w.end(w.run("sleep 3"), 3*time.Second, 1), w.hung("sleep 99"), w.exited("ls", 0))
	equal(t, "summary", w.query(m, "sleep 5"), Summary{4, 4, 0.25, 0.5, 4000, 10000})
	if known, err := m.Query("git push"); known != (Knowledge{}) || err != nil {
		t.Errorf("an unknown command gave %+v, %v", known, err)
	}
}

func TestAQuerySetsThisProjectApart(t *testing.T) {
	w := newWorld(t)
	m, elsewhere := w.server(), w.exited("make", 1)
	elsewhere.Project = "/src/other"
	w.record(m, elsewhere, w.exited("make", 0))
	known, _ := m.Query("make")
	equal(t, "success rate", known.SuccessRate, 0.5)
	equal(t, "success rate here", known.ThisProject.SuccessRate, 1)
}

func TestWeightHalvesDailyHoweverOftenItIsAskedFor(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	w.record(m, w.hung("make"))
	w.pass(halfLife)
	for range 5 {
		equal(t, "weight after a day", w.query(m, "make").WeightedTotal, 0.5)
	}
	w.pass(halfLife)
	w.record(m, w.exited("make", 0))
	summary := w.query(m, "make")
	equal(t, "weight", summary.WeightedTotal, 1.25)
	equal(t, "timeout rate", summary.TimeoutRate, 0.2)

	stats, _ := m.Stats()
	equal(t, "total weight", stats.TotalWeight, 1.25)
	equal(t, "patterns", stats.UniquePatterns, 1)
	equal(t, "span", stats.Newest.Sub(*stats.Oldest).Round(time.Second), 2*halfLife)
}

func TestRunsUnderOnePercentArePruned(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	w.record(m, w.exited("old", 0))
	w.pass(159 * time.Hour)
	equal(t, "weight", w.query(m, "old").WeightedTotal, 0.01)
	w.pass(time.Hour)
	equal(t, "observations", w.count(m), 0)

	w.record(m, w.exited("new", 0))
	w.pass(-160 * time.Hour) // what is only hidden by age would show again
	equal(t, "stored observations", w.count(m), 1)
}

func TestTheNewestTenThousandAreKept(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	outcomes := []Outcome{w.exited("old", 0), w.exited("old", 0)}
	for len(outcomes) < mostRuns {
		outcomes = append(outcomes, w.exited("new", 0))
	}
	w.record(m, outcomes...)
	w.record(m, w.exited("new", 0))
	equal(t, "observations", w.count(m), mostRuns)
	equal(t, "old observations", w.query(m, "old").Observations, 1)
}

func TestServersRecordingTheSameTasksCountEachOnce(t *testing.T) {
	w := newWorld(t)
	var outcomes []Outcome
	for range 20 {
		outcomes = append(outcomes, w.exited("make", 0))
	}
	concurrently(8, func(i int) {
		m := w.server()
		for j := range 6 {
			err := history.ErrLocked
			for errors.Is(err, history.ErrLocked) {
				err = m.Record(outcomes[2*i+j])
			}
			if err != nil {
				t.Error(err)
			}
		}
	})
	equal(t, "observations", w.count(w.server()), 20)
}

func TestNoFileHoldsASecret(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	const command = "API_TOKEN=hunter2 curl --password hunter2 https://me:hunter2@example.com"
	w.trip(m, command)
	w.pass(recovery)
	w.admit(m, w.run(command))
	files, _ := filepath.Glob(w.home.Path("*"))
	equal(t, "files", len(files), 3)
	for _, file := range files {
		if data, err := os.ReadFile(file); err != nil || bytes.Contains(data, []byte("hunter2")) {
			t.Errorf("%s holds the secret, or %v", file, err)
		}
	}
}
