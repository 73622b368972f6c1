package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Undo asks for a task's changes to be taken back.
type Undo struct {
	// Task made the changes. As is the id under which the undo's own are recorded.
	Task, As string
	// Selection narrows the undo to some paths. An unsure change is undone only if it is selected.
	Selection
	// Admit, if set, sees what is about to be written, and may refuse it.
	Admit func(root string, steps []Change) error
}

// Outcome says what an undo did.
type Outcome struct {
	// Steps are its own changes. Without any, nothing was written or recorded.
	Steps []Change
	// Unsure was left out since it may be somebody else's, Unheld since there is no
	// copy, and Kept are new folders that have other things in them.
	Unsure, Unheld, Kept []Change
	Beyond
}

// Conflict lists the paths that have changed since the task changed them.
type Conflict []Change

func (c Conflict) Error() string {
	return fmt.Sprintf("nothing was undone, since this has changed after the command: %s", listPaths(c, 20))
}

// Undo puts back what a task changed, all or none.
func (s Store) Undo(ctx context.Context, undo Undo) (Outcome, error) {
	record, err := s.Current(ctx, undo.Task)
	if err = cmp.Or(err, record.Err()); err != nil {
		return Outcome{}, err
	}
	p := s.project(string(record.Root))
	unlock, err := p.lock(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	plan := planner{Outcome: Outcome{Beyond: record.Beyond}, steps: map[Path]Change{}}
	wanted, err := plan.choose(record, undo.Selection)
	if err != nil || len(wanted) == 0 {
		return plan.Outcome, err
	}
	// Scan first, so that running commands are credited with the changes so far, and with none of
	// the undo's.
	watched := len(names(p.path("running"))) > 0 && p.refresh(ctx, false, nil) == nil
	if _, err := os.Lstat(p.root); errors.Is(err, os.ErrNotExist) && realPath(filepath.Dir(p.root)) == filepath.Dir(p.root) {
		if undo.Admit != nil {
			if err := undo.Admit(p.root, wanted); err != nil {
				return Outcome{}, err
			}
		}
		_ = os.Mkdir(p.root, 0o777) // the command deleted the project itself
	}
	if plan.tree, err = openTree(p.root); err != nil {
		return Outcome{}, fmt.Errorf("nothing was undone: %w", err)
	}
	defer plan.tree.Close()
	if err := plan.make(wanted); err != nil || len(plan.Steps) == 0 {
		return plan.Outcome, err
	}
	if undo.Admit != nil {
		if err := undo.Admit(p.root, plan.Steps); err != nil {
			return Outcome{}, err
		}
	}
	if err := p.apply(plan.tree, undo, plan.Steps); err != nil {
		return Outcome{}, err
	}
	if watched {
		own := map[Path]bool{}
		for _, step := range plan.Steps {
			own[step.Path] = true
		}
		_ = p.refresh(context.WithoutCancel(ctx), false, own) // or else they are found later, and marked as unsure
	}
	return plan.Outcome, nil
}

// planner works out the steps from the files as they are to the files as they were.
type planner struct {
	Outcome
	tree      *tree
	steps     map[Path]Change
	conflicts Conflict
}

// choose returns the changes to take back, with the folders that they need.
func (p *planner) choose(record Record, selection Selection) ([]Change, error) {
	selected, err := record.Select(selection)
	if err != nil {
		return nil, err
	}
	all, chosen := map[Path]Change{}, map[Path]Change{}
	for _, change := range record.Changes {
		if !filepath.IsLocal(string(change.Path)) || change.Path == top {
			return nil, fmt.Errorf("its record is damaged: %q is not in the project", change.Path)
		}
		all[change.Path] = change
	}
	if err := checkMoves(record, selected); err != nil {
		return nil, err
	}
	for _, change := range selected {
		switch {
		case change.Unsure && len(selection.Paths) == 0:
			p.Unsure = append(p.Unsure, change)
			continue
		case change.MovedTo != "":
			continue
		case change.lost():
			p.Unheld = append(p.Unheld, change)
			continue
		}
		chosen[change.Path] = change
		for above := change.Path.parent(); change.Before.Kind != Absent && above != top; above = above.parent() {
			if folder := all[above]; folder.Before.Kind == Folder && folder.After.Kind != Folder {
				chosen[above] = folder
			}
		}
	}
	return sortedChanges(chosen), nil
}

// checkMoves refuses to remove the new name of something that cannot be restored under its old one.
func checkMoves(record Record, selected []Change) error {
	for _, moved := range record.Changes {
		if moved.MovedTo == "" || !slices.ContainsFunc(selected, func(c Change) bool { return c.Path.within(moved.MovedTo) }) {
			continue
		}
		if _, err := os.Lstat(filepath.Join(string(record.Root), string(moved.MovedTo))); err == nil {
			return fmt.Errorf("nothing was undone: no checkpoint holds %s, which is now %s; move it back first", moved.Path, moved.MovedTo)
		}
	}
	return nil
}

// lost reports whether the change destroyed something of which there is no copy.
func (c Change) lost() bool { return c.thinned() || !c.Before.held() && !c.Before.sameContent(c.After) }

func (p *planner) make(wanted []Change) error {
	for _, change := range wanted {
		if err := p.add(change); err != nil {
			return fmt.Errorf("nothing was undone: %w", err)
		}
	}
	// A folder can be removed only if all its contents are, so the deepest come first.
	for _, change := range slices.Backward(wanted) {
		step := p.steps[change.Path]
		if step.Before.Kind != Folder || step.After.Kind == Folder {
			continue
		}
		inside, err := p.tree.list(step.Path)
		if err == nil && !slices.ContainsFunc(inside, func(name string) bool { return p.steps[step.Path.join(name)].Path == "" }) {
			continue
		}
		delete(p.steps, step.Path)
		if step.After.Kind == Absent {
			p.Kept = append(p.Kept, change)
		} else {
			p.conflicts = append(p.conflicts, change)
		}
	}
	if len(p.conflicts) > 0 {
		return p.conflicts
	}
	slices.SortFunc(p.Kept, func(a, b Change) int { return comparePaths(a.Path, b.Path) })
	p.Steps = sortedChanges(p.steps)
	return nil
}

func (p *planner) add(change Change) error {
	now, err := p.tree.look(change.Path)
	if err != nil || now.same(change.Before) {
		return err
	}
	if change.After.Unlisted && change.Before.Kind == Absent { // such as a new .git
		p.Kept = append(p.Kept, change)
		return nil
	}
	parent := p.steps[change.Path.parent()].After
	if parent.Kind != Folder {
		if parent, err = p.tree.stat(change.Path.parent()); err != nil {
			return err
		}
	}
	if !now.same(change.After) || parent.Kind != Folder {
		p.conflicts = append(p.conflicts, change)
		return nil
	}
	if !now.held() && !now.sameContent(change.Before) {
		return fmt.Errorf("%s cannot be read, so no copy of it could be kept", change.Path)
	}
	change.Before.Unlisted = false
	p.steps[change.Path] = Change{Path: change.Path, Before: now, After: change.Before, Ignored: change.Ignored}
	return nil
}
