package memory

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"cuemux/store"
)

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func TestALockedDatabaseStopsNeitherCommandsNorCircuits(t *testing.T) {
	w := newWorld(t)
	w.trip(w.server(), "make")
	lock, err := store.OpenLocked(t.Context(), w.path(), os.O_RDWR)
	w.must(err)

	m := w.server()
	w.refuse(m, "make")
	w.pass(recovery)
	notes, err := m.Admit(w.run("make"))
	w.must(err)
	says(t, notes, "trial")
	w.refuse(w.server(), "make", "trial")
	says(t, m.Health().Problems, "locked", w.path())

	store.CloseLocked(lock)
	says(t, m.Health().Problems)
}

func TestAReadOnlyDatabaseLeavesThisProcessItsOwnCircuits(t *testing.T) {
	w := newWorld(t)
	m := w.server()
	w.trip(m, "make")
	w.must(os.Chmod(w.path(), 0o400))
	var outcomes []Outcome
	for range 3 {
		outcomes = append(outcomes, w.hung("sleep 99"))
		finish(m, outcomes[len(outcomes)-1])
	}
	if m.Record(outcomes...) == nil {
		t.Fatal("a read-only file was written")
	}
	w.refuse(m, "sleep 99")
	health := m.Health()
	says(t, health.Problems, "read-only")
	equal(t, "observations", health.Alan.TotalObservations, 3)

	if count, err := m.Reset("make"); count != 1 || err == nil {
		t.Errorf("Reset = %d, %v", count, err)
	}
	w.admit(m, w.run("make"))

	w.must(os.Chmod(w.path(), 0o600))
	w.record(w.server(), outcomes...)
	w.record(m)
	says(t, m.Health().Problems)
	w.refuse(w.server(), "sleep 99")
}

func TestOneTrialEvenWhereNothingCanBeWritten(t *testing.T) {
	w := newWorld(t)
	w.must(os.WriteFile(w.home.Path("file"), nil, 0o600))
	m := New(w.home, project, w.home.Path("file", "alan.db"))
	m.now = w.now
	for range 3 {
		finish(m, w.hung("make"))
	}
	w.pass(recovery)
	trial := w.admit(m, w.run("make"))
	w.refuse(m, "make", trial.TaskID)
	finish(m, w.end(trial, time.Second, 0))
	health := m.Health()
	equal(t, "state", health.Neverhang.State, Closed)
	says(t, health.Problems, "not a directory")
}

func TestDamageIsReportedByEveryServerForADay(t *testing.T) {
	w := newWorld(t)
	w.must(os.WriteFile(w.path(), []byte("garbage"), 0o600))
	w.record(w.server(), w.exited("ls", 0))
	health := w.server().Health()
	says(t, health.Problems, "damaged", w.path()+".damaged-")
	equal(t, "observations", health.Alan.TotalObservations, 1)
	w.pass(25 * time.Hour)
	says(t, w.server().Health().Problems)
}

func (w *world) sqlite(script string) {
	w.t.Helper()
	if out, err := exec.Command("sqlite3", w.path(), script).CombinedOutput(); err != nil {
		w.t.Fatalf("sqlite3: %v: %s", err, out)
	}
}

// observe adds a row as zsh-tool would have, some time ago.
func (w *world) observe(command string, exit, timedOut int, age time.Duration) {
	w.t.Helper()
	w.sqlite(fmt.Sprintf(`CREATE TABLE IF NOT EXISTS observations (id TEXT PRIMARY KEY, command_hash TEXT, command_preview TEXT,
		exit_code INTEGER, duration_ms INTEGER, timed_out INTEGER, output_snippet TEXT, error_snippet TEXT, weight REAL,
		created_at TEXT, last_accessed TEXT);
		INSERT INTO observations VALUES ('id-%d', 'hash', '%s', %d, 1500, %d, 'printed text', NULL, 0.02, '%s', NULL)`,
		w.tasks.Add(1), strings.ReplaceAll(command, "'", "''"), exit, timedOut, w.now().Add(-age).UTC().Format("2006-01-02T15:04:05.000000")))
}

func TestZshToolsHistoryIsImportedAndItsFileLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.observe("sleep 5", -1, 0, 0)
	w.observe("sleep  9", -1, 1, halfLife)
	w.observe("sleep 7", 2, 0, halfLife)
	w.observe("sleep 1", -1, 0, 30*halfLife)
	w.observe("echo 'a|b' \"é\"\nls", -1, 0, 0)
	before, err := os.ReadFile(w.path())
	w.must(err)

	m := w.server()
	w.record(m, w.exited("ls", 0))
	equal(t, "summary", w.query(m, "sleep 2"), Summary{3, 2, 0.25, 0.5, 1500, 1500})
	equal(t, "observations of two lines", w.query(m, "echo 'x' 'y'; ls").Observations, 1)
	says(t, m.Running(w.admit(m, w.run("sleep 2")), 0), "usually takes 1.5s")
	says(t, m.Health().Problems)
	equal(t, "observations at the next start", w.count(w.server()), 5)
	if now, err := os.ReadFile(w.path()); err != nil || !bytes.Equal(now, before) {
		t.Errorf("zsh-tool's file was changed, or %v", err)
	}

	w.observe("make", -1, 0, 0)
	equal(t, "observations after zsh-tool ran again", w.count(w.server()), 6)
	w.must(os.Remove(w.path()))
	equal(t, "observations once its file is gone", w.count(w.server()), 6)
}

func TestAnUnreadableSQLiteFileIsReportedAndLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.sqlite("CREATE TABLE other (x)")
	m := w.server()
	w.record(m, w.exited("ls", 0))
	health := m.Health()
	says(t, health.Problems, "not imported", "no such table")
	equal(t, "observations", health.Alan.TotalObservations, 1)

	w.observe("make", -1, 0, 0)
	w.pass(2 * importRetry)
	says(t, m.Health().Problems)
	equal(t, "observations after the next try", w.count(m), 2)
}
