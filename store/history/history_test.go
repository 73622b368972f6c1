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
	"strings"
	"syscall"
	"testing"
	"time"

	"go.etcd.io/bbolt"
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
	if info, err := os.Stat(db.File()); err != nil || info.Mode() != 0o600 {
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

func TestADamagedFileIsSetAsideWhole(t *testing.T) {
	source := newDB(t)
	must(t, add(source, "a", 0, 2000))
	sound, page := contents(t, source.File()), os.Getpagesize()
	noise := make([]byte, len(sound))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for name, damaged := range map[string][]byte{
		"a line of text":         []byte("hello\n"),
		"noise":                  noise,
		"cut in the first page":  sound[:100],
		"cut in the second page": sound[:page+900],
		"cut after four pages":   sound[:4*page],
		"cut after ten pages":    sound[:10*page],
		"pages of noise":         slices.Concat(sound[:2*page], noise[2*page:]),
		"pages of zeros":         slices.Concat(sound[:2*page], make([]byte, len(sound)-2*page)),
		"some pages of noise":    slices.Concat(sound[:8*page], noise[:60*page], sound[68*page:]),
	} {
		for _, flag := range []int{os.O_RDONLY, os.O_RDWR} {
			t.Run(fmt.Sprint(name, " ", flag), func(t *testing.T) {
				db := DB(filepath.Join(t.TempDir(), "alan.db"))
				must(t, os.WriteFile(string(db), damaged, 0o600))
				must(t, db.transact(flag, func(tx *Tx) error { _ = slices.Collect(tx.Runs()); return nil }))
				must(t, add(db, "new", 0, 1))
				if runs := checkedRuns(t, db); len(runs) != 1 {
					t.Errorf("the new file has %d runs", len(runs))
				}
				if aside, _ := db.LastDamage(); !bytes.Equal(contents(t, aside), damaged) {
					t.Error("the damaged file was changed")
				}
			})
		}
	}
}

func TestRivalsSetADamagedFileAsideOnce(t *testing.T) {
	db := DB(filepath.Join(t.TempDir(), "alan.db"))
	must(t, os.WriteFile(string(db), []byte("garbage"), 0o600))
	results := make(chan error)
	for i := range 8 {
		go func() {
			err := ErrLocked
			for errors.Is(err, ErrLocked) {
				err = add(db, "a", i, 1)
			}
			results <- err
		}()
	}
	for range 8 {
		must(t, <-results)
	}
	if aside, _ := filepath.Glob(string(db) + asideMark + "*"); len(aside) != 1 || len(checkedRuns(t, db)) != 8 {
		t.Errorf("%d runs are stored, and %v set aside", len(checkedRuns(t, db)), aside)
	}
}

func TestOtherFormatsAreLeftUntouched(t *testing.T) {
	t.Parallel()
	for bucket, want := range map[string]error{metaBucket: errNewer, "theirs": errForeign} {
		db := DB(filepath.Join(t.TempDir(), "alan.db"))
		bolt, err := bbolt.Open(string(db), 0o600, nil)
		must(t, err)
		must(t, bolt.Update(func(tx *bbolt.Tx) error {
			b, err := tx.CreateBucket([]byte(bucket))
			must(t, err)
			return b.Put([]byte(formatKey), []byte(strconv.Itoa(format+1)))
		}))
		must(t, bolt.Close())
		before := contents(t, string(db))
		for _, err := range []error{add(db, "a", 0, 1), db.View(func(*Tx) error { return nil })} {
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
		if !bytes.Equal(contents(t, string(db)), before) {
			t.Errorf("the file with the bucket %s was changed", bucket)
		}
	}
}

func TestAPathThatIsNoFileIsRefused(t *testing.T) {
	t.Parallel()
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	for _, path := range []string{pipe, t.TempDir()} {
		if err := add(DB(path), "a", 0, 1); err == nil || !strings.Contains(err.Error(), "not a regular file") {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// FuzzDamage overwrites part of a sound file.
func FuzzDamage(f *testing.F) {
	source := DB(filepath.Join(f.TempDir(), "alan.db"))
	must(f, add(source, "a", 0, 200))
	must(f, source.Update(func(tx *Tx) error { return tx.SetCircuits([]Circuit{{Text: "make"}}) }))
	sound := contents(f, source.File())
	f.Add(uint(0), []byte("SQLite"))
	f.Add(uint(bytes.LastIndex(sound, []byte("make"))), []byte(`"`))
	for page := range 12 {
		f.Add(uint(page*os.Getpagesize()+8), bytes.Repeat([]byte{0xff}, 40))
	}
	f.Fuzz(func(t *testing.T, at uint, patch []byte) {
		db, damaged := DB(filepath.Join(t.TempDir(), "alan.db")), bytes.Clone(sound)
		copy(damaged[at%uint(len(sound)):], patch)
		must(t, os.WriteFile(string(db), damaged, 0o600))
		err := db.Update(func(tx *Tx) error {
			_, _ = slices.Collect(tx.Runs()), tx.Circuits()
			return tx.Prune(time.Unix(100, 0), 50)
		})
		if err != nil && !errors.Is(err, errNewer) && !errors.Is(err, errForeign) {
			t.Error(err)
		}
	})
}
