package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cuemux/store"
)

// Request asks for one command's changes to be recorded.
type Request struct {
	// Root is the folder to cover, from [RootFor].
	Root   Path   `json:"root"`
	Limits Limits `json:"limits"`
	// Targets are patterns for the paths that the command's text says it writes.
	// Bounded means that it writes nowhere else.
	Targets []Path `json:"targets,omitempty"`
	Bounded bool   `json:"bounded,omitempty"`
	// Elsewhere are absolute patterns for the targets outside the root.
	Elsewhere []Path `json:"elsewhere,omitempty"`
	// Branches are the command's words that may name a branch.
	Branches []string `json:"branches,omitempty"`
	// Background means that the caller goes on working while the command runs.
	Background bool `json:"background,omitempty"`
}

// AddTarget adds an absolute path or pattern that the command writes, and where it leads if it is a link.
func (r *Request) AddTarget(path string) {
	entry := filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
	if !Path(entry).within(r.Root) {
		r.Elsewhere = append(r.Elsewhere, Path(entry))
	}
	for _, target := range slices.Compact([]string{entry, realPath(path)}) {
		if r.Root.within(Path(target)) {
			r.Targets = append(r.Targets, top)
		} else if below, err := filepath.Rel(string(r.Root), target); err == nil && filepath.IsLocal(below) {
			r.Targets = append(r.Targets, Path(below))
		}
	}
}

// Recording follows one command from its checkpoint to its end. The process that
// runs the command holds it, since that may outlive whoever asked.
type Recording struct {
	project  *project
	id       string
	request  Request
	branches branches
	// stashes and outside are what there was before the command.
	stashes []string
	outside []Path
	// entry is the command's file in running/, locked for as long as this process
	// lives. Without a checkpoint it is nil, and failure says why.
	entry       *os.File
	failure     Record
	stopSampler func()
}

// scanTime bounds a scan, including the wait for the project's lock.
const scanTime = time.Minute

// Begin takes the checkpoint before the command with this id, which is to run below
// this process. A failure goes into the task's record, since the command runs anyway.
func (s Store) Begin(ctx context.Context, id string, request Request) *Recording {
	s.Limits = request.Limits
	r := &Recording{project: s.project(string(request.Root)), id: id, request: request}
	ctx, cancel := context.WithTimeout(ctx, scanTime)
	defer cancel()
	if err := r.begin(ctx); err != nil {
		r.failure = Record{Root: request.Root, Missing: reason(err), Told: r.failure.Told}
	}
	return r
}

func reason(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return "looking through the project took more than a minute"
	}
	return err.Error()
}

func (r *Recording) begin(ctx context.Context) error {
	p := r.project
	unlock, err := p.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	p.targets = r.request.Targets
	err = r.checkpoint(ctx)
	p.targets = nil
	if err != nil {
		return err
	}
	r.branches, r.stashes, r.outside = readBranches(ctx, p.root), readStashes(ctx, r.request), existingOutside(r.request.Elsewhere)
	if r.entry, err = p.enter(ctx, r.id, r.request); err == nil {
		r.stopSampler = p.sampleEarly(r.entry)
	}
	return err
}

// Update writes the task's record of what has changed so far. With last, the recording ends.
// It fails only if the record cannot be written. A nil Recording does nothing.
func (r *Recording) Update(last bool) error {
	if r == nil {
		return nil
	}
	file := r.project.recordFile(r.id)
	if r.entry == nil {
		return file.Write(r.failure)
	}
	r.stopSampler()
	ctx, cancel := context.WithTimeout(context.Background(), scanTime)
	defer cancel()
	unlock, err := r.project.lock(ctx)
	if err == nil {
		defer unlock()
		if _, err = os.Lstat(r.entry.Name()); err != nil {
			err = errors.New("it was deleted while the command ran")
		} else {
			err = r.project.refresh(ctx, false, nil)
			r.project.refuseIfSlow()
		}
	}
	if last {
		_ = os.Remove(r.entry.Name())
		store.CloseLocked(r.entry)
	}
	record, _ := r.project.Record(r.id)
	if err != nil {
		record.Missing = cmp.Or(record.Missing, reason(err))
	}
	record.Root, record.Stored = r.request.Root, r.project.stored
	if before := r.branches; before.Current != "" {
		now, stashes := readBranches(ctx, r.project.root), readStashes(ctx, r.request)
		record.Head, record.Moves = before.At[before.Current], now.movesSince(before, r.request.Branches)
		if now.Current != before.Current && before.Current != "HEAD" && now.At[before.Current] != "" {
			record.Left = before.Current
		}
		record.Stashes = slices.DeleteFunc(r.stashes, func(commit string) bool { return slices.Contains(stashes, commit) })
		r.branches = branches{} // Later moves are not blamed on a child that the command left running.
	}
	record.Outside = slices.DeleteFunc(slices.Clone(r.outside), stillExists)
	return file.Write(record)
}
