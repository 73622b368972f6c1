package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cuemux/store"
)

// Change is what happened to one path.
type Change struct {
	Path   Path  `json:"path"`
	Before State `json:"before,omitzero"`
	After  State `json:"after,omitzero"`
	// MovedTo is where something without a copy went, if it was only renamed.
	MovedTo Path `json:"moved_to,omitempty"`
	// Unsure means that the person or another command may have made the change.
	Unsure  bool `json:"unsure,omitempty"`
	Ignored bool `json:"ignored,omitempty"`
}

// thinned reports whether entries have gone from a folder whose contents are not covered.
func (c Change) thinned() bool {
	return c.Before.Unlisted && c.After.Kind == Folder && c.After.Size < c.Before.Size
}

// Record is what one task changed.
type Record struct {
	Root Path `json:"root"`
	// Changes are sorted by path, with a folder's contents after it.
	Changes []Change `json:"changes,omitempty"`
	// Head is the commit that was checked out before, if any.
	Head string `json:"head,omitempty"`
	Beyond
	// Missing says why the task has no checkpoint. Told means that the reason need not be shown,
	// as when an earlier task's record gave it.
	Missing string `json:"missing,omitempty"`
	Told    bool   `json:"told,omitempty"`
	// Undoes is set in an undo's own record, to the task that it undid. Partial means that it
	// undid only some paths.
	Undoes  string `json:"undoes,omitempty"`
	Partial bool   `json:"partial,omitempty"`
	// Stored counts the bytes that were copied for the task.
	Stored int64 `json:"stored,omitempty"`
}

// ErrNoRecord means that no checkpoint was asked for, or that its task has gone.
var ErrNoRecord = errors.New("it has no checkpoint")

func (s Store) recordFile(id string) store.JSONFile {
	return store.Task{Home: s.Home, ID: id}.Changes()
}

// Record returns what a task had changed at the last scan.
func (s Store) Record(id string) (Record, error) {
	var record Record
	err := s.recordFile(id).Read(&record)
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrNoRecord
	}
	return record, err
}

// Current is [Store.Record] after a scan, if the task still runs or its runner has died.
func (s Store) Current(ctx context.Context, id string) (Record, error) {
	for _, key := range names(s.Home.Path("checkpoints", "projects")) {
		command, err := readRunning(s.Home.Path("checkpoints", "projects", key, "running", id))
		if errors.Is(err, os.ErrNotExist) {
			continue
		} else if err != nil {
			return Record{}, err
		}
		p := s.project(string(command.Root))
		unlock, err := p.lock(ctx)
		if err != nil {
			return Record{}, err
		}
		defer unlock()
		if err := p.refresh(ctx, false, nil); err != nil {
			return Record{}, err
		}
		if record, err := s.Record(id); !errors.Is(err, ErrNoRecord) {
			return record, err
		}
		return Record{Root: command.Root}, nil
	}
	return s.Record(id)
}

// add merges later changes in.
func (r *Record) add(changes []Change) {
	merged := make(map[Path]Change, len(r.Changes)+len(changes))
	for _, change := range r.Changes {
		merged[change.Path] = change
	}
	for _, change := range changes {
		if earlier, again := merged[change.Path]; again {
			interrupted := !earlier.After.same(change.Before) && !earlier.After.same(change.After)
			change.Before, change.Unsure = earlier.Before, earlier.Unsure || change.Unsure || interrupted
		}
		merged[change.Path] = change
		if change.Before.same(change.After) && !change.thinned() {
			delete(merged, change.Path)
		}
	}
	r.Changes = sortedChanges(merged)
}

func sortedChanges(changes map[Path]Change) []Change {
	return slices.SortedFunc(maps.Values(changes), func(a, b Change) int { return comparePaths(a.Path, b.Path) })
}

// Err says why the record holds nothing, if there is no checkpoint behind it.
func (r Record) Err() error {
	if r.Missing != "" && len(r.Changes) == 0 {
		return fmt.Errorf("%w: %s", ErrNoRecord, r.Missing)
	}
	return nil
}

// Selection names some of a task's changes.
type Selection struct {
	// Paths are files and folders. Without any, all changes are meant.
	Paths []string
	// From lists the folders, absolute or from the root, in which a relative path is tried. The root comes last.
	From []string
}

// Select returns the changes at or below the paths. It refuses a path under which nothing changed.
func (r Record) Select(selection Selection) ([]Change, error) {
	if len(selection.Paths) == 0 {
		return r.Changes, nil
	}
	selected := map[Path]Change{}
	for _, given := range selection.Paths {
		matched := false
		for _, folder := range append(slices.Clip(selection.From), ".") {
			path := r.relative(folder, given)
			for _, change := range r.Changes {
				if given != "" && change.Path.within(path) {
					selected[change.Path], matched = change, true
				}
			}
			// A person who says "." in a subfolder does not mean the whole project.
			if _, err := os.Lstat(filepath.Join(string(r.Root), string(path))); matched || err == nil && filepath.IsLocal(string(path)) {
				break
			}
		}
		if !matched {
			return nil, fmt.Errorf("the command changed nothing at %.200q; in %s it changed %s", given, r.Root, listPaths(r.Changes, 10))
		}
	}
	return sortedChanges(selected), nil
}

// relative returns a path from the root, which starts with ".." if it is outside.
func (r Record) relative(folder, path string) Path {
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	if path = filepath.Clean(path); filepath.IsAbs(path) {
		if !Path(path).within(r.Root) {
			path = realPath(path)
		}
		path, _ = filepath.Rel(string(r.Root), path)
	}
	return Path(path)
}

// Last returns the latest of the eligible tasks that changed something, or may have,
// and has not been undone. Undos themselves are passed over. Without one it is "".
func (s Store) Last(eligible func(store.Task) bool) string {
	var tasks []store.Task
	ended := map[string]time.Time{}
	for _, task := range s.Home.Find("") {
		if ended[task.ID] = modified(string(task.Changes())); !ended[task.ID].IsZero() {
			tasks = append(tasks, task)
		}
	}
	slices.SortFunc(tasks, func(a, b store.Task) int { return ended[b.ID].Compare(ended[a.ID]) })
	undone := map[string]bool{}
	for _, task := range tasks {
		record, err := s.Record(task.ID)
		switch {
		case err != nil || undone[task.ID]:
		case record.Undoes != "":
			undone[record.Undoes] = undone[record.Undoes] || !record.Partial
		case (record.Missing != "" || record.HasLoss() || len(withoutByproducts(record.Changes)) > 0) && eligible(task):
			return task.ID
		}
	}
	return ""
}
