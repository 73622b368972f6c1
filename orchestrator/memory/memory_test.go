package memory

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cuemux/store"
)

const project = "/src/app"

// world is a state folder and a clock, which any number of memories share as
// servers do.
type world struct {
	t       testing.TB
	home    store.Home
	start   time.Time
	elapsed atomic.Int64
	tasks   atomic.Int64
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	return &world{t: t, home: store.Home(t.TempDir()), start: time.Now().Round(0)}
}

func (w *world) now() time.Time       { return w.start.Add(time.Duration(w.elapsed.Load())) }
func (w *world) pass(d time.Duration) { w.elapsed.Add(int64(d)) }
func (w *world) path() string         { return w.home.Path("alan.db") }

func (w *world) server() *Memory {
	m := New(w.home, project, "")
	m.now = w.now
	w.t.Cleanup(m.loading.Wait)
	return m
}

func (w *world) run(command string) Run {
	return Run{TaskID: fmt.Sprintf("%08x", w.tasks.Add(1)), Project: project, Command: command, Timeout: 10 * time.Second}
}

// end lets a run take some time and exit.
func (w *world) end(run Run, took time.Duration, exit int) Outcome {
	started := w.now()
	w.pass(took)
	return Outcome{Run: run, Started: started, Duration: took, ExitCode: exit}
}

func (w *world) exited(command string, exit int) Outcome {
	return w.end(w.run(command), time.Millisecond, exit)
}

func (w *world) hang(run Run) Outcome {
	o := w.end(run, run.Timeout, 143)
	o.TimedOut = true
	return o
}

func (w *world) hung(command string) Outcome { return w.hang(w.run(command)) }

func (w *world) record(m *Memory, outcomes ...Outcome) {
	w.t.Helper()
	if err := m.Record(outcomes...); err != nil {
		w.t.Fatal(err)
	}
}

// finish does what a reply does with an outcome, which is not to record it.
func finish(m *Memory, o Outcome) []string {
	m.Observe(o)
	return m.Remarks(o)
}

func (w *world) trip(m *Memory, command string) {
	w.t.Helper()
	w.record(m, w.hung(command), w.hung(command), w.hung(command))
}

// admit also waits for the pattern's history, as running a command would.
func (w *world) admit(m *Memory, run Run) Run {
	w.t.Helper()
	if _, err := m.Admit(run); err != nil {
		w.t.Fatalf("%q was refused: %v", run.Command, err)
	}
	m.loading.Wait()
	return run
}

func (w *world) refuse(m *Memory, command string, saying ...string) {
	w.t.Helper()
	_, err := m.Admit(w.run(command))
	if err == nil {
		w.t.Fatalf("%q was admitted", command)
	}
	says(w.t, []string{err.Error()}, append(saying, "NEVERHANG", "background")...)
}

func (w *world) query(m *Memory, command string) Summary {
	w.t.Helper()
	known, err := m.Query(command)
	if err != nil || !known.Known {
		w.t.Fatalf("Query(%q) = %+v, %v", command, known, err)
	}
	return *known.Summary
}

func (w *world) count(m *Memory) int {
	w.t.Helper()
	stats, err := m.Stats()
	if err != nil {
		w.t.Fatal(err)
	}
	return stats.TotalObservations
}

// says checks that notes hold every phrase, or with none that there are no notes.
func says(t testing.TB, notes []string, phrases ...string) {
	t.Helper()
	if len(phrases) == 0 && len(notes) > 0 {
		t.Errorf("unwanted: %q", notes)
	}
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(notes, "\n"), phrase) {
			t.Errorf("%q is not in %q", phrase, notes)
		}
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func concurrently(n int, do func(i int)) {
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { do(i) })
	}
	group.Wait()
}

func BenchmarkReplyPath(b *testing.B) {
	for _, entries := range []int{0, mostRuns} {
		b.Run(fmt.Sprint(entries, " entries"), func(b *testing.B) {
			w := &world{t: b, home: store.Home(b.TempDir()), start: time.Now()}
			m := w.server()
			outcomes := make([]Outcome, entries)
			for i := range outcomes {
				outcomes[i] = w.exited("echo hi", 0)
			}
			w.record(m, outcomes...)
			for b.Loop() {
				run := w.run("echo hi")
				_, _ = m.Admit(run)
				finish(m, w.end(run, time.Microsecond, 0))
			}
		})
	}
}
