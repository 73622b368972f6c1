package history

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.etcd.io/bbolt"
)

func TestADamagedFileIsSetAsideWhole(t *testing.T) {
	source := newDB(t)
	must(t, add(source, "a", 0, 2000))
	sound, page := contents(t, source.file()), os.Getpagesize()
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
	sound := contents(f, source.file())
	f.Add(uint(0), []byte("SQLite"))
	f.Add(uint(bytes.LastIndex(sound, []byte("make"))), []byte(`"`))
	for page := range 12 {
		f.Add(uint(page*os.Getpagesize()+8), bytes.Repeat([]byte{0xff}, 40))
		f.Add(uint(page*os.Getpagesize()+15), []byte{0x7f}) // a page claims to go on for terabytes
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
