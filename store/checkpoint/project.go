package checkpoint

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"time"

	"cuemux/store"
)

// Limits bound what checkpoints cost.
type Limits struct {
	// FileBytes is the size of the largest file that is copied.
	FileBytes int64 `json:"file_bytes"`
	// Files is how many files and folders a project may have.
	Files int64 `json:"files"`
	// TotalBytes is the space for all projects. One project's files may take a quarter.
	TotalBytes int64 `json:"total_bytes"`
}

// DefaultLimits hold unless the settings give others.
var DefaultLimits = Limits{FileBytes: 32 << 20, Files: 200_000, TotalBytes: 4 << 30}

func (l Limits) projectBytes() int64 { return l.TotalBytes / 4 }

// Store is the checkpoints in one state folder. Any number of processes may use it at once.
type Store struct {
	Home   store.Home
	Limits Limits
	// Meter, if set, tells what the processes below pid have done so far.
	Meter func(pid int) Usage

	// beforeStep, in tests, is called before each write of an undo, and may fail it.
	beforeStep func() error
}

func (s Store) objects() objects { return objects(s.Home.Path("checkpoints", "objects")) }

// sweepLock is shared by all who use objects, and a sweep holds it alone.
func (s Store) sweepLock() string { return s.Home.Path("checkpoints", "lock") }

// project is one root's part of the store.
type project struct {
	Store
	root, key string
	// targets are those of the command that is about to start.
	targets []Path
	// walked is how long its last walk took.
	walked time.Duration
	// stored counts the bytes that its scans have copied.
	stored int64
}

func (s Store) project(root string) *project {
	sum := sha256.Sum256([]byte(root))
	return &project{Store: s, root: root, key: hex.EncodeToString(sum[:12])}
}

func (p *project) path(parts ...string) string {
	return filepath.Join(p.Home.Path("checkpoints", "projects", p.key), filepath.Join(parts...))
}

// lock keeps other scans, undos and sweeps out, and settles an undo that was killed.
func (p *project) lock(ctx context.Context) (unlock func(), err error) {
	shared, err := store.OpenLocked(ctx, p.sweepLock(), os.O_RDONLY)
	if errors.Is(err, os.ErrNotExist) {
		if err = store.WriteFile(p.sweepLock(), nil); err == nil {
			shared, err = store.OpenLocked(ctx, p.sweepLock(), os.O_RDONLY)
		}
	}
	if err != nil {
		return nil, err
	}
	own, err := store.OpenLocked(ctx, p.path("lock"), os.O_RDWR)
	if err != nil {
		store.CloseLocked(shared)
		return nil, err
	}
	unlock = func() {
		store.CloseLocked(own)
		store.CloseLocked(shared)
	}
	if err := p.settleKilledUndo(); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// refresh scans the project, and adds what has changed to the records of the commands that were
// running, except for the paths in others.
//
// If the scan fails while commands are running, it is repeated without copying anything. What a
// command has destroyed can then be undone even if there is no room for what it made. With full,
// the first failure is still returned.
func (p *project) refresh(ctx context.Context, full bool, others map[Path]bool) error {
	running := p.running()
	s, err := p.scan(ctx, false)
	var shortfall error
	if err != nil && ctx.Err() == nil && len(running) > 0 {
		shortfall = err
		s, err = p.scan(ctx, true)
	}
	if err != nil {
		return err
	}
	// The records come first: after a crash the same changes are found again, and not lost.
	if err := p.distribute(s, running, others); err != nil {
		return err
	}
	if s.dirty {
		if err := s.now.write(p.path("index"), s.entries); err != nil {
			return err
		}
	}
	p.stored += s.stored
	for _, command := range running {
		if command.dead {
			_ = os.Remove(p.path("running", command.ID))
		}
	}
	if full {
		return shortfall
	}
	return nil
}

// names lists a folder. One that cannot be read is empty.
func names(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	found, _ := f.Readdirnames(-1)
	return found
}
