package checkpoint

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cuemux/store"
)

// owner is something that keeps copies alive: a task's record, or a project's index.
type owner struct {
	used time.Time
	// pinned means that it is in use, and is kept even beyond the limit.
	pinned bool
	states []State
	drop   func()
}

// Sweep removes the copies that no remaining task needs, and then the oldest
// checkpoints until all fit the limit. It returns the bytes that it freed.
func (s Store) Sweep(ctx context.Context) (freed int64) {
	if _, err := os.Lstat(s.sweepLock()); err != nil {
		return 0
	}
	s.Recover(ctx)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	lock, err := store.OpenLocked(ctx, s.sweepLock(), os.O_RDWR)
	if err != nil {
		return 0
	}
	defer store.CloseLocked(lock)
	owners, err := s.owners()
	if err != nil { // An owner that could not be read may need any of the copies.
		return 0
	}
	slices.SortStableFunc(owners, func(a, b owner) int { return b.used.Compare(a.used) })
	const block = 4 << 10
	needed, total := map[Hash]bool{}, int64(0)
	for _, owner := range owners {
		own, size := map[Hash]bool{}, int64(0)
		for _, state := range owner.states {
			if hash := state.Hash; hash != (Hash{}) && !needed[hash] && !own[hash] {
				own[hash], size = true, size+(state.Size+block-1)/block*block
			}
		}
		if size > 0 && total+size > s.Limits.TotalBytes && !owner.pinned {
			owner.drop()
			continue
		}
		total += size
		for hash := range own {
			needed[hash] = true
		}
	}
	return s.objects().keepOnly(needed)
}

// owners lists the records and indexes. It also removes the data of projects that have no task
// left.
func (s Store) owners() (owners []owner, err error) {
	for _, name := range names(s.Home.Path("checkpoints", "undoing")) {
		path := s.Home.Path("checkpoints", "undoing", name)
		isDraft := strings.Count(name, ".") > 1 // its writer died before the undo began
		if _, err := readJournal(path); !isDraft && !errors.Is(err, errDamagedJournal) {
			return nil, errors.New("an undo is not settled")
		}
		_ = os.Remove(path)
	}
	wanted := map[string]bool{}
	for _, task := range s.Home.Find("") {
		record, err := s.Record(task.ID)
		if errors.Is(err, store.ErrNewer) || store.Exhausted(err) {
			return nil, err
		} else if err != nil {
			continue
		}
		p := s.project(string(record.Root))
		wanted[p.key] = true
		kept := owner{used: modified(string(task.Changes())), pinned: !modified(p.path("running", task.ID)).IsZero()}
		for _, change := range record.Changes {
			kept.states = append(kept.states, change.Before, change.After)
		}
		kept.drop = func() {
			_ = task.Changes().Write(Record{Root: record.Root, Missing: "it made way for newer ones, to stay within " + sizeText(s.Limits.TotalBytes), Told: true})
		}
		owners = append(owners, kept)
	}
	for _, key := range names(s.Home.Path("checkpoints", "projects")) {
		p := &project{Store: s, key: key}
		kept := owner{used: modified(p.path("running")), drop: func() { _ = os.RemoveAll(p.path()) }}
		for _, id := range names(p.path("running")) {
			// A runner that died leaves its entry, which is of use as long as its task is there.
			command, err := readRunning(p.path("running", id))
			if errors.Is(err, store.ErrNewer) {
				return nil, err
			}
			kept.pinned = kept.pinned || err == nil && (!command.dead || store.Task{Home: s.Home, ID: id}.Intact())
		}
		index, err := readIndex(p.path("index"))
		switch {
		case !wanted[key] && !kept.pinned && !errors.Is(err, store.ErrNewer):
			kept.drop()
		case err != nil:
			return nil, err
		case index != nil:
			index.root.each(func(n *node) { kept.states = append(kept.states, n.State) })
			if kept.pinned {
				kept.used = time.Now()
			}
			owners = append(owners, kept)
		}
	}
	return owners, nil
}

func modified(path string) time.Time {
	if info, err := os.Lstat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// keepOnly removes all other copies, and the drafts of processes that died.
func (o objects) keepOnly(needed map[Hash]bool) (freed int64) {
	for _, group := range names(string(o)) {
		folder := filepath.Join(string(o), group)
		for _, name := range names(folder) {
			var hash Hash
			if hash.UnmarshalText([]byte(group+name)) == nil && needed[hash] {
				continue
			}
			path := filepath.Join(folder, name)
			if info, err := os.Lstat(path); err == nil && os.Remove(path) == nil {
				freed += info.Size()
			}
		}
		_ = os.Remove(folder) // only if it is empty
	}
	return freed
}
