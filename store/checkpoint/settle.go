package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cuemux/store"
)

// settle finishes an undo that is committed, and rolls any other back. It can be
// killed and run again at any point.
func (x *transaction) settle() error {
	swaps, final := x.swaps(), after
	clear(x.tree.listings)
	if x.phase == swapping {
		if err := x.swapBack(swaps); err != nil {
			return err
		}
		if err := x.advance(staging); err != nil {
			return err
		}
	}
	if x.phase == staging {
		final = before
		_ = os.Remove(string(x.recordFile(x.Task)))
	}
	for _, swap := range swaps {
		if err := x.do(func() error { return errors.Join(x.tree.discard(swap.staged), x.tree.discard(swap.old)) }); err != nil {
			return err
		}
	}
	clear(x.tree.listings)
	if err := x.setModes(func(c Change) uint32 { return final(c).Mode }); err != nil && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return x.do(func() error { return os.Remove(x.journalFile(x.phase)) })
}

func (x *transaction) swapBack(swaps []swap) error {
	for _, swap := range swaps {
		first := swap.steps[0]
		movedIn := first.After.Kind != Absent && !x.tree.exists(swap.staged)
		if movedIn && swap.isAt(x.tree, swap.path, after) {
			if err := x.move(swap.path, swap.staged); err != nil {
				return err
			}
		}
	}
	for _, swap := range swaps {
		if !x.tree.exists(swap.old) {
			continue
		}
		err := x.move(swap.old, swap.path)
		if errors.Is(err, fs.ErrExist) { // somebody has written there since, so both are kept
			name := swap.path.base()
			err = x.move(swap.old, swap.path.parent().join(name[:min(len(name), 200)]+".before-undo-"+x.Mark))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var errDamagedJournal = errors.New("it is damaged")

// readJournal gives errDamagedJournal for one that can never be read, as a power cut may leave it.
func readJournal(path string) (j journal, err error) {
	err = store.JSONFile(path).Read(&j)
	if _, unread := errors.AsType[*fs.PathError](err); unread || errors.Is(err, store.ErrNewer) {
		return j, err
	}
	if err != nil || slices.ContainsFunc(j.Steps, func(step Change) bool { return !filepath.IsLocal(string(step.Path)) }) {
		return j, errDamagedJournal
	}
	return j, nil
}

// settleKilledUndo settles the project's undo, if one was killed. It needs the project's lock.
func (p *project) settleKilledUndo() error {
	for _, at := range []phase{staging, swapping, committed} {
		j, err := readJournal(p.journalFile(at))
		if errors.Is(err, errDamagedJournal) { // What it had moved aside stays in the project.
			_ = os.Remove(p.journalFile(at))
			continue
		} else if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		x := &transaction{project: p, journal: j, phase: at}
		if err == nil {
			if x.tree, err = openTree(p.root); errors.Is(err, fs.ErrNotExist) {
				return os.Remove(p.journalFile(at))
			}
		}
		if err == nil {
			err = x.settle()
			x.tree.Close()
		}
		if err != nil {
			return fmt.Errorf("an interrupted undo could not be settled (its journal is %s): %w", p.journalFile(at), err)
		}
	}
	return nil
}

// Recover settles every undo that was killed. It does not wait long for one that still runs.
func (s Store) Recover(ctx context.Context) {
	for _, name := range names(s.Home.Path("checkpoints", "undoing")) {
		j, err := readJournal(s.Home.Path("checkpoints", "undoing", name))
		if err != nil {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		if unlock, err := s.project(string(j.Root)).lock(ctx); err == nil {
			unlock()
		}
		cancel()
	}
}
