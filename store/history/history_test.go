package history

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// TestMain lets the test binary play a process that writes until it cannot, and
// prints how many runs it has committed.
func TestMain(m *testing.M) {
	db := DB(os.Getenv("HISTORY_TEST_WRITE"))
	if db == "" {
		os.Exit(m.Run())
	}
	if limit, err := strconv.ParseUint(os.Getenv("HISTORY_TEST_FILE_LIMIT"), 10, 64); err == nil {
		signal.Ignore(syscall.SIGXFSZ)
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: limit})
	}
	for count := 0; ; count += batch {
		if err := add(db, strconv.Itoa(os.Getpid()), count, batch); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println(count + batch)
	}
}

const batch = 20

func newDB(t *testing.T) DB {
	t.Parallel()
	return DB(filepath.Join(t.TempDir(), "state", "alan.db"))
}

func add(db DB, prefix string, from, count int) error {
	return db.Update(func(tx *Tx) error {
		for i := from; i < from+count; i++ {
			if _, err := tx.Add(Run{Task: fmt.Sprint(prefix, "-", i), Pattern: Digest(i % 7), Ended: time.Unix(int64(i), 0)}); err != nil {
				return err
			}
		}
		return nil
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contents(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// checkedRuns returns all runs, having checked the pages and the index of ages.
func checkedRuns(t testing.TB, db DB) (runs []Run) {
	t.Helper()
	must(t, db.View(func(tx *Tx) error {
		runs = slices.Collect(tx.Runs())
		if keys := tx.ages.Stats().KeyN; keys != len(runs) || tx.ages.Sequence() != uint64(keys) {
			return fmt.Errorf("%d runs, %d ages, counted as %d", len(runs), keys, tx.ages.Sequence())
		}
		var faults []error
		for err := range tx.runs.Tx().Check() {
			faults = append(faults, err)
		}
		return errors.Join(faults...)
	}))
	return runs
}

func TestARunComesBackAsItWasStoredAndOnlyOnce(t *testing.T) {
	db := newDB(t)
	if runs := checkedRuns(t, db); runs != nil {
		t.Fatalf("a missing file holds %v", runs)
	}
	run := Run{"3fa9c2d1", 1, 2, 3, time.Unix(1_800_000_000, 5), time.Minute, -9, Unanswered, true}
	for _, want := range []bool{true, false} {
		must(t, db.Update(func(tx *Tx) error {
			added, err := tx.Add(run)
			if added != want {
				t.Errorf("added = %v", added)
			}
			return err
		}))
	}
	if runs := checkedRuns(t, db); !slices.Equal(runs, []Run{run}) {
		t.Errorf("got %+v", runs)
	}
	if info, err := os.Stat(db.file()); err != nil || info.Mode() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
}

func TestPruneTakesTheOldest(t *testing.T) {
	db := newDB(t)
	must(t, add(db, "a", 0, 1000))
	for _, step := range []struct{ before, most, left int }{{100, 1000, 900}, {0, 250, 250}, {2000, 1000, 0}} {
		must(t, db.Update(func(tx *Tx) error { return tx.Prune(time.Unix(int64(step.before), 0), step.most) }))
		runs := checkedRuns(t, db)
		if len(runs) != step.left || slices.ContainsFunc(runs, func(r Run) bool { return r.Ended.Unix() < int64(1000-step.left) }) {
			t.Errorf("%+v left %d runs, or an old one", step, len(runs))
		}
	}
}

func writer(t *testing.T, db DB, env ...string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env = append([]string{"HISTORY_TEST_WRITE=" + string(db)}, env...)
	return cmd
}

func TestAKillAmidWritesLeavesWholeTransactions(t *testing.T) {
	db, stored := newDB(t), 0
	random := rand.New(rand.NewPCG(4, 4))
	for range 15 {
		cmd := writer(t, db)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		committed := 0
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if committed == 0 {
				time.AfterFunc(time.Duration(random.IntN(5000))*time.Microsecond, func() { _ = cmd.Process.Kill() })
			}
			committed += batch
		}
		if err := cmd.Wait(); cmd.ProcessState.Exited() {
			t.Fatalf("the writer ended by itself: %v", err)
		}
		now := len(checkedRuns(t, db))
		if added := now - stored; added != committed && added != committed+batch {
			t.Fatalf("%d runs were committed, and %d stored", committed, added)
		}
		stored = now
	}
	if path, _ := db.LastDamage(); path != "" {
		t.Errorf("%s was set aside", path)
	}
}

func TestAFileThatCannotGrowIsNotDamaged(t *testing.T) {
	db := newDB(t)
	out, err := writer(t, db, "HISTORY_TEST_FILE_LIMIT=200000").Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || !bytes.Contains(exit.Stderr, []byte("file too large")) {
		t.Fatalf("the writer ended with %v", err)
	}
	committed := batch * bytes.Count(out, []byte("\n"))
	must(t, add(db, "later", 0, 1))
	if stored := len(checkedRuns(t, db)); committed == 0 || stored != committed+1 {
		t.Errorf("%d runs were committed, and %d stored", committed+1, stored)
	}
}
