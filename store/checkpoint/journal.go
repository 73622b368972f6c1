package checkpoint

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"cuemux/store"
)

// phase is how far an undo has come.
type phase string

const (
	// staging builds each replacement beside its path. All the space that an undo needs is taken here.
	staging phase = "staging"
	// swapping moves what is there aside, and the replacements in. Renames can be reversed on a full disk.
	swapping phase = "swapping"
	// committed means that the undo has taken effect. What was moved aside is still to be removed.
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
	// Modes are the changes of mode alone, and the read-only folders that are made writable during
	// the undo.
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

// isAt reports whether the tree at a path is exactly one side of the swap, with nothing else in
// it.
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

// transaction applies a journal, or rolls it back.
type transaction struct {
	*project
	journal
	tree  *tree
	phase phase
}

func (p *project) journalFile(at phase) string {
	return p.Home.Path("checkpoints", "undoing", p.key+"."+string(at))
}

// apply performs the steps, all or none, and records them as the undo's own changes.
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
	if err := x.setModes(workingMode); err != nil {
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
	// Check for conflicts only now: an editor cannot save over a file that has been moved aside.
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
	// Folders stay writable until what was moved aside has gone.
	if err := x.setModes(func(c Change) uint32 { return workingMode(Change{Before: c.After}) }); err != nil {
		return err
	}
	if err := x.do(func() error { return x.recordFile(x.Task).Write(record) }); err != nil {
		return err
	}
	return x.advance(committed)
}

// workingMode is a path's mode during the undo, which needs its folders to be writable.
func workingMode(c Change) uint32 {
	if c.Before.Kind == Folder {
		return c.Before.Mode | 0o700
	}
	return c.Before.Mode
}

// setModes gives each path in Modes the mode that the function returns. It skips a path whose
// present mode the undo cannot have set: the person has changed that since a crash.
func (x *transaction) setModes(mode func(Change) uint32) error {
	for _, change := range slices.Backward(x.Modes) {
		ours := []uint32{change.Before.Mode, change.After.Mode, workingMode(change), workingMode(Change{Before: change.After})}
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
	// When cuemux runs as root, a restored file gets the owner of the one that it replaces, or
	// else of its folder.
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
