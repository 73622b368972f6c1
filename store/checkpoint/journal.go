package checkpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"cuemux/store"
)

// phase is how far an undo has come.
type phase string

const (
	// staging builds each replacement beside its path. All the space that an undo needs is taken here.
	staging phase = "staging"
	// swapping moves what is there aside, and the replacements in. Renames can be reversed on a full disk.
	swapping phase = "swapping"
	// committed leaves only what was moved aside to remove.
	committed phase = "committed"
)

// journal is an undo under way. Its phase is the end of its file's name, so that
// it advances in one step which needs no space.
type journal struct {
	Root Path   `json:"root"`
	Task string `json:"task"`
	// Mark is in the names of its temporary files.
	Mark  string   `json:"mark"`
	Steps []Change `json:"steps"`
	// Modes are the changes of mode alone, and the read-only folders that are opened meanwhile.
	Modes []Change `json:"modes,omitempty"`
}

// swap replaces one path and all below it. Its first step is that path's.
type swap struct {
	steps             []Change
	path, staged, old Path
}

func (j journal) swaps() (swaps []swap) {
	for i := 0; i < len(j.Steps); {
		first, step := i, j.Steps[i]
		if i++; step.Before.sameContent(step.After) {
			continue
		}
		for i < len(j.Steps) && j.Steps[i].Path.within(step.Path) {
			i++
		}
		beside := step.Path.parent().join(fmt.Sprintf(".cuemux-undo-%s-%d", j.Mark, first))
		swaps = append(swaps, swap{j.Steps[first:i], step.Path, beside + ".new", beside + ".old"})
	}
	return swaps
}

func before(c Change) State { return c.Before }
func after(c Change) State  { return c.After }

// isAt reports whether exactly one side of the swap stands at a path.
func (s swap) isAt(t *tree, at Path, side func(Change) State) bool {
	expected, found := 0, 1
	for _, step := range s.steps {
		wanted, path := side(step), at+step.Path[len(s.path):]
		if wanted.Kind == Absent {
			continue
		}
		now, err := t.look(path)
		inside, listErr := t.list(path)
		if err != nil || listErr != nil || !now.same(wanted) {
			return false
		}
		expected, found = expected+1, found+len(inside)
	}
	return expected == found
}

// transaction carries a journal out, or back.
type transaction struct {
	*project
	journal
	tree  *tree
	phase phase
}

func (p *project) journalFile(at phase) string {
	return p.Home.Path("checkpoints", "undoing", p.key+"."+string(at))
}

// apply makes the steps, all or none, and records them as the undo's.
func (p *project) apply(t *tree, undo Undo, steps []Change) error {
	x := &transaction{project: p, tree: t, phase: staging, journal: journal{Root: Path(p.root), Task: undo.As, Mark: rand.Text()[:8], Steps: steps}}
	if err := x.prepare(); err != nil {
		return fmt.Errorf("nothing was undone: %w", err)
	}
	err := x.forward(Record{Root: x.Root, Changes: steps, Undoes: undo.Task, Partial: len(undo.Paths) > 0})
	if err == nil {
		_ = x.settle() // the next to lock the project tries again
		return nil
	}
	if failed := x.settle(); failed != nil {
		return fmt.Errorf("the undo failed (%w), and is not yet rolled back: %w", err, failed)
	}
	if _, conflict := errors.AsType[Conflict](err); conflict {
		return err
	}
	return fmt.Errorf("nothing was undone: %w", err)
}

// prepare takes the undo's own checkpoint, whatever the files' size, and writes the journal.
func (x *transaction) prepare() error {
	modes := map[Path]Change{}
	for _, step := range x.Steps {
		if step.Before.sameContent(step.After) {
			modes[step.Path] = step
		} else if step.Before.hasContent() {
			if err := x.keep(step); err != nil {
				return err
			}
		}
		// Another user's folder, as a container leaves, could be moved aside but never emptied.
		if step.Before.Kind == Folder && !x.tree.mayChange(step.Path) {
			return fmt.Errorf("%s belongs to another user", step.Path)
		}
	}
	for _, swap := range x.swaps() {
		folder, err := x.tree.stat(swap.path.parent())
		if err != nil {
			return err
		}
		if _, listed := modes[swap.path.parent()]; !listed && folder.Mode&0o700 != 0o700 {
			modes[swap.path.parent()] = Change{Path: swap.path.parent(), Before: folder, After: folder}
		}
	}
	x.Modes = sortedChanges(modes)
	return x.do(func() error { return store.JSONFile(x.journalFile(staging)).Write(x.journal) })
}

// keep copies what a step replaces, unless a sound copy is there.
func (x *transaction) keep(step Change) error {
	if x.objects().sound(step.Before.Hash) {
		return nil
	}
	content, err := openContent(x.tree.Root, step.Path, step.Before.Kind)
	if err != nil {
		return err
	}
	defer content.Close()
	_ = os.Remove(x.objects().path(step.Before.Hash))
	hash, _, _, err := x.objects().put(content, step.Before.Size)
	if err == nil && hash != step.Before.Hash {
		return fmt.Errorf("%s is being written", step.Path)
	}
	return err
}

func (x *transaction) do(write func() error) error {
	if x.beforeStep != nil {
		if err := x.beforeStep(); err != nil {
			return err
		}
	}
	return write()
}

func (x *transaction) advance(to phase) error {
	err := x.do(func() error { return os.Rename(x.journalFile(x.phase), x.journalFile(to)) })
	if err == nil {
		x.phase = to
	}
	return err
}

func (x *transaction) move(from, to Path) error {
	return x.do(func() error { return x.tree.move(from, to) })
}

func (x *transaction) forward(record Record) error {
	swaps := x.swaps()
	if err := x.setModes(opened); err != nil {
		return err
	}
	for _, swap := range swaps {
		if err := x.stage(swap); err != nil {
			return err
		}
	}
	if err := x.advance(swapping); err != nil {
		return err
	}
	// All move out before any moves in, since two names may differ only in case.
	for _, swap := range swaps {
		if swap.steps[0].Before.Kind != Absent {
			if err := x.move(swap.path, swap.old); err != nil {
				return err
			}
		}
	}
	// Only now is it certain that no editor saves over what is checked.
	clear(x.tree.listings)
	for _, swap := range swaps {
		if swap.steps[0].Before.Kind != Absent && !swap.isAt(x.tree, swap.old, before) {
			return Conflict(swap.steps[:1])
		}
	}
	for _, swap := range swaps {
		if swap.steps[0].After.Kind == Absent {
			continue
		}
		if err := x.move(swap.staged, swap.path); errors.Is(err, fs.ErrExist) {
			return Conflict(swap.steps[:1])
		} else if err != nil {
			return err
		}
	}
	// Folders stay open until what was moved aside has gone.
	if err := x.setModes(func(c Change) uint32 { return opened(Change{Before: c.After, After: c.After}) }); err != nil {
		return err
	}
	if err := x.do(func() error { return x.recordFile(x.Task).Write(record) }); err != nil {
		return err
	}
	return x.advance(committed)
}

// opened is the mode of a path while the undo works in it.
func opened(c Change) uint32 {
	if c.Before.Kind == Folder {
		return c.Before.Mode | 0o700
	}
	return c.Before.Mode
}

// setModes leaves alone a mode that is none of the undo's: the person has set it since a crash.
func (x *transaction) setModes(mode func(Change) uint32) error {
	for _, change := range slices.Backward(x.Modes) {
		ours := []uint32{change.Before.Mode, change.After.Mode, opened(change), opened(Change{Before: change.After})}
		now, err := x.tree.stat(change.Path)
		if err != nil || now.Kind != change.Before.Kind || now.Mode == mode(change) || !slices.Contains(ours, now.Mode) {
			continue
		}
		if err := x.do(func() error { return x.tree.chmod(change.Path, mode(change)) }); err != nil {
			return err
		}
	}
	return nil
}

// stage builds a swap's replacement under its temporary name.
func (x *transaction) stage(s swap) error {
	// What root restores goes to the owner of what it replaces, or of the folder.
	owner, err := x.tree.Lstat(string(s.path))
	if err != nil {
		if owner, err = x.tree.Lstat(string(s.path.parent())); err != nil {
			return err
		}
	}
	ids := owner.Sys().(*syscall.Stat_t)
	for _, step := range s.steps {
		if path := s.staged + step.Path[len(s.path):]; step.After.Kind != Absent {
			if err := x.do(func() error { return x.create(path, step.After) }); err != nil {
				return fmt.Errorf("%s: %w", step.Path, withoutPath(err))
			}
			_ = x.tree.Lchown(string(path), int(ids.Uid), int(ids.Gid))
		}
	}
	for _, step := range slices.Backward(s.steps) {
		if step.After.Kind == File || step.After.Kind == Folder {
			if err := x.tree.chmod(s.staged+step.Path[len(s.path):], step.After.Mode); err != nil {
				return fmt.Errorf("%s: %w", step.Path, withoutPath(err))
			}
		}
	}
	return nil
}

// withoutPath drops a temporary name, which would mean nothing to the reader.
func withoutPath(err error) error {
	if failed, has := errors.AsType[*fs.PathError](err); has {
		return failed.Err
	}
	return err
}

func (x *transaction) create(path Path, state State) error {
	switch state.Kind {
	case Folder:
		return x.tree.Mkdir(string(path), 0o700)
	case Link:
		target, err := x.objects().read(state)
		if err != nil {
			return err
		}
		return x.tree.Symlink(target, string(path))
	}
	f, err := x.tree.OpenFile(string(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(x.objects().copyTo(f, state.Hash), f.Close())
}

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

// recover settles the project's undo, if one was killed. It needs the project's lock.
func (p *project) recover() error {
	for _, at := range []phase{staging, swapping, committed} {
		x := &transaction{project: p, phase: at}
		err := store.JSONFile(p.journalFile(at)).Read(&x.journal)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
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
		var j journal
		if store.JSONFile(s.Home.Path("checkpoints", "undoing", name)).Read(&j) != nil {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		if unlock, err := s.project(string(j.Root)).lock(ctx); err == nil {
			unlock()
		}
		cancel()
	}
}
