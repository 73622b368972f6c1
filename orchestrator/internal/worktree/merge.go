package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Landing is a merge that has happened.
type Landing struct {
	// Tip is the branch's commit that the base now has.
	Tip string
	// Message says so in a sentence.
	Message string
}

// ConflictError means that the branch does not merge cleanly.
type ConflictError struct {
	Base  string
	Files []string
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("it conflicts with %s in %s", e.Base, summary(e.Files))
}

// Target returns the local branch that [Worktree.Merge] merges into: the base, or
// the branch that tracks it.
func (w *Worktree) Target(ctx context.Context) (string, error) {
	if err := w.errIfMoved(); err != nil {
		return "", err
	}
	base := w.Base
	if base == "" {
		base, _ = w.git(ctx, w.Repository, "symbolic-ref", "--quiet", "HEAD")
	}
	branches, err := w.git(ctx, w.Repository, "for-each-ref", "--format=%(refname) %(upstream)", "refs/heads")
	if err != nil {
		return "", err
	}
	var tracking []string
	for line := range strings.SplitSeq(branches, "\n") {
		ref, upstream, _ := strings.Cut(line, " ")
		switch name := shortName(ref); {
		case ref == w.ref():
		case ref == base, upstream == base && strings.HasSuffix(base, "/"+name):
			return name, nil
		case upstream == base && base != "":
			tracking = append(tracking, name)
		}
	}
	if len(tracking) == 1 {
		return tracking[0], nil
	}
	return "", fmt.Errorf("its base %s is no local branch to merge into; run `git merge %s` where you want it, and then close the worker",
		cmp.Or(shortName(base), "HEAD"), w.Branch)
}

// Merge runs `git merge` where the base is checked out, so that the person's hooks,
// signing and merge settings apply as they do to their own merges. After an error
// nothing has changed.
func (w *Worktree) Merge(ctx context.Context) (Landing, error) {
	target, err := w.Target(ctx)
	if err != nil {
		return Landing{}, err
	}
	if err := w.errIfUnfinished(ctx); err != nil {
		return Landing{}, err
	}
	into := "refs/heads/" + target
	base, tip := w.commitOf(ctx, w.Repository, into), w.commitOf(ctx, w.Repository, w.ref())
	switch {
	case tip == "":
		return Landing{}, fmt.Errorf("the branch %s is gone", w.Branch)
	case w.isAncestor(ctx, w.Repository, tip, base), !w.isAncestor(ctx, w.Repository, base, tip) && w.hasChangesOf(ctx, w.Repository, base, tip):
		return Landing{tip, fmt.Sprintf("%s already has all of %s", target, w.Branch)}, nil
	}
	// An older git cannot try a merge. The real one then finds the conflict, and is undone.
	if conflicts, _ := w.conflictsWith(ctx, w.Repository, base, tip, nil); len(conflicts) > 0 {
		return Landing{}, &ConflictError{target, conflicts}
	}
	dir := w.checkoutOf(ctx, into)
	if dir == "" && w.isRebasing(ctx, into) {
		return Landing{}, fmt.Errorf("%s is in the middle of a rebase", target)
	} else if dir == "" {
		visit := &Worktree{Git: w.Git, Repository: w.Repository, Branch: target, Path: freePath(filepath.Join(w.Repository, folderName, "merging"))}
		if _, err := visit.CheckOut(ctx); err != nil {
			return Landing{}, fmt.Errorf("%s could not be checked out for the merge: %w", target, err)
		}
		defer visit.discard(ctx)
		dir = visit.Path
	}
	if err := w.errIfInTheWay(ctx, dir, base, tip); err != nil {
		return Landing{}, err
	}
	if err := w.mergeIn(ctx, dir, target, w.mergeName(ctx)); err != nil {
		return Landing{}, err
	}
	return Landing{tip, fmt.Sprintf("%s is merged into %s (%.8s)", w.Branch, target, w.commitOf(ctx, dir, "HEAD"))}, nil
}

// isRebasing reports whether the repository's checkout is rebasing a branch, and so is not on it.
func (w *Worktree) isRebasing(ctx context.Context, ref string) bool {
	file, _ := w.git(ctx, w.Repository, "rev-parse", "--path-format=absolute", "--git-path", "rebase-merge/head-name")
	name, _ := os.ReadFile(file)
	return strings.TrimSpace(string(name)) == ref
}

// discard removes a worktree that only cuemux has used.
func (w *Worktree) discard(ctx context.Context) {
	_, _ = w.git(ctx, w.Repository, "worktree", "remove", "--force", w.Path)
	w.removeEmptyFolder()
}

// mergeName is the branch's short name, which git puts in the message, unless a tag hides it.
func (w *Worktree) mergeName(ctx context.Context) string {
	if w.commitOf(ctx, w.Repository, "refs/tags/"+w.Branch) != "" {
		return w.ref()
	}
	return w.Branch
}

func (g Git) isAncestor(ctx context.Context, dir, older, newer string) bool {
	_, err := g.git(ctx, dir, "merge-base", "--is-ancestor", older, newer)
	return err == nil
}

// errIfUnfinished refuses a worktree with work that the branch does not have.
func (w *Worktree) errIfUnfinished(ctx context.Context) error {
	if !isCheckout(w.Path) {
		return nil
	}
	if operation := w.operationIn(ctx, w.Path); operation != "" {
		return fmt.Errorf("its worktree is still %s", operation)
	}
	if branch, _ := w.git(ctx, w.Path, "branch", "--show-current"); branch != w.Branch {
		return fmt.Errorf("its worktree is on %s, not on %s", cmp.Or(branch, "no branch"), w.Branch)
	}
	entries, err := w.status(ctx, w.Path)
	if len(entries) > 0 {
		return fmt.Errorf("its worktree has files that are not committed (%s)", summary(paths(entries)))
	}
	return err
}

// errIfInTheWay refuses a checkout whose uncommitted work the merge would touch.
// git refuses most of this too, but overwrites ignored files, and stashes and
// restores the rest as it gives up.
func (g Git) errIfInTheWay(ctx context.Context, dir, base, tip string) error {
	if operation := g.operationIn(ctx, dir); operation != "" {
		return fmt.Errorf("%s is still %s", dir, operation)
	}
	entries, err := g.status(ctx, dir, "--untracked-files=all")
	if err != nil {
		return err
	}
	incoming, err := g.changedFiles(ctx, dir, base, tip)
	if err != nil {
		return err
	}
	tracked, err := g.list(ctx, dir, "ls-files", "-z")
	if err != nil {
		return err
	}
	dirty := slices.Sorted(slices.Values(paths(entries)))
	inTheWay := slices.DeleteFunc(incoming, func(name string) bool {
		_, isDirty := slices.BinarySearch(dirty, name)
		return !isDirty && !g.displacesUntracked(ctx, dir, name, tracked)
	})
	if len(inTheWay) > 0 {
		return fmt.Errorf("it changes files that are not committed in %s (%s)", dir, summary(inTheWay))
	}
	staged := slices.DeleteFunc(entries, func(entry string) bool { return entry[0] == ' ' || entry[0] == '?' })
	if len(staged) > 0 && (!g.isAncestor(ctx, dir, base, tip) || g.refusesFastForward(ctx, dir)) {
		return fmt.Errorf("%s has staged changes (%s), which the merge commit would take in", dir, summary(paths(staged)))
	}
	return nil
}

// displacesUntracked reports whether writing a file would replace something that
// git does not track, ignored or not: at its path, below it, or at a parent's.
func (g Git) displacesUntracked(ctx context.Context, dir, name string, tracked []string) bool {
	for path := name; path != "."; path = filepath.Dir(path) {
		info, err := os.Lstat(filepath.Join(dir, path))
		if err != nil {
			continue
		}
		if _, isTracked := slices.BinarySearch(tracked, path); isTracked || !info.IsDir() {
			return !isTracked
		}
		if path != name {
			return false
		}
		others, _ := invocation{Git: g, dir: dir, env: []string{"GIT_LITERAL_PATHSPECS=1"}}.run(ctx, "ls-files", "--others", "--", path)
		return others != ""
	}
	return false
}

// refusesFastForward reports whether the person's settings ask for a new commit at every merge.
func (g Git) refusesFastForward(ctx context.Context, dir string) bool {
	branch, _ := g.git(ctx, dir, "branch", "--show-current")
	options, _ := g.git(ctx, dir, "config", "branch."+branch+".mergeOptions")
	forward, _ := g.git(ctx, dir, "config", "--type=bool-or-str", "merge.ff")
	return forward == "false" || strings.Contains(options, "--no-ff") || strings.Contains(options, "--squash")
}

// mergeIn merges a branch into the one that dir has checked out, or undoes the attempt.
func (g Git) mergeIn(ctx context.Context, dir, target, branch string) error {
	release, err := g.reserveRoom(ctx, dir)
	if err != nil {
		return err
	}
	before := g.commitOf(ctx, dir, "HEAD")
	index, _ := g.git(ctx, dir, "diff-index", "--cached", "HEAD")
	uncommitted, _ := g.status(ctx, dir, "--untracked-files=all")
	hasMoved := func() bool { return g.commitOf(ctx, dir, "HEAD") != before }
	_, err = g.git(ctx, dir, "merge", "--no-edit", "--no-autostash", "--quiet", branch)
	if err == nil && !hasMoved() { // The person's settings squash, or stop before the commit.
		_, err = g.git(ctx, dir, "commit", "--no-edit", "--quiet")
	}
	if release(); hasMoved() {
		return nil
	}
	if conflicts, _ := g.list(ctx, dir, "diff-files", "-z", "--name-only", "--diff-filter=U"); len(conflicts) > 0 {
		err = &ConflictError{target, slices.Compact(conflicts)}
	}
	err = cmp.Or(err, errors.New("git made no commit"))
	var stuck error
	if now, _ := g.git(ctx, dir, "diff-index", "--cached", "HEAD"); now != index || g.operationIn(ctx, dir) != "" {
		stuck = g.abandonMerge(ctx, dir, paths(uncommitted))
	} else {
		stuck = g.takeBackFiles(ctx, dir, branch)
	}
	if stuck != nil {
		return fmt.Errorf("%v; the attempt could not be undone, so look at %s: %w", err, dir, stuck) //nolint:errorlint // it is no longer a plain conflict
	}
	return err
}
