package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// listLimit is the most names in one list of [Changes].
const listLimit = 20

// State says that a branch has landed, or names what its worktree has not finished:
// rebasing, merging, cherry-picking or reverting.
type State string

// Merged is the state of a branch whose work is all in its base.
const Merged State = "merged"

// Changes is what a worker has done, compared with its base.
type Changes struct {
	// Base is the branch or commit that it is compared with.
	Base    string `json:"base"`
	Commits int    `json:"commits"`
	// Added and Deleted count lines, committed or not.
	Added   int `json:"added,omitempty"`
	Deleted int `json:"deleted,omitempty"`
	// State is set for a branch that is merged, or in the middle of something.
	State State `json:"state,omitempty"`
	// Files are those that the commits change, and Uncommitted those changed since.
	// A long list ends with "and N more".
	Files       []string `json:"files,omitempty"`
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Conflicts are the files that would conflict if all of this were merged into the
	// base. In the middle of a rebase or a merge, they are those not yet resolved.
	Conflicts []string `json:"conflicts,omitempty"`
	// Note says what could not be found out, or that the worker has left its branch.
	Note string `json:"note,omitempty"`
}

// String gives the counts in a few words, such as "2 commits, 3 files, 1 uncommitted".
func (c Changes) String() string {
	var parts []string
	if c.State != "" {
		parts = append(parts, string(c.State))
	}
	for _, part := range []struct {
		count     int
		one, many string
	}{
		{c.Commits, "commit", "commits"}, {count(c.Files), "file", "files"}, {count(c.Uncommitted), "uncommitted", "uncommitted"},
	} {
		if part.count == 1 {
			parts = append(parts, "1 "+part.one)
		} else if part.count > 1 {
			parts = append(parts, fmt.Sprint(part.count, " ", part.many))
		}
	}
	if len(c.Conflicts) > 0 && c.State == "" {
		parts = append(parts, "conflicts with "+c.Base)
	} else if len(c.Conflicts) > 0 {
		parts = append(parts, fmt.Sprint(count(c.Conflicts), " in conflict"))
	}
	if c.Added+c.Deleted > 0 {
		parts = append(parts, fmt.Sprintf("+%d -%d", c.Added, c.Deleted))
	}
	return cmp.Or(strings.Join(parts, ", "), c.Note, "no changes")
}

// count returns the number of files that a list of [Changes] stands for.
func count(names []string) int {
	if len(names) <= listLimit {
		return len(names)
	}
	var more int
	_, _ = fmt.Sscanf(names[listLimit], "and %d more", &more)
	return listLimit + more
}

// Changes compares the worktree with its base. If the worktree has been removed,
// it compares the branch.
func (w *Worktree) Changes(ctx context.Context) Changes {
	var c Changes
	if err := w.compare(ctx, &c); err != nil {
		c.Note = "not all could be compared: " + err.Error()
	}
	return c
}

// baseCommit returns the commit that the work is compared with, and its name.
func (w *Worktree) baseCommit(ctx context.Context) (commit, name string) {
	base := w.Base
	if commit = w.commitOf(ctx, w.Repository, base); commit == "" && base != "" {
		base = w.presentName(ctx, base)
		commit = w.commitOf(ctx, w.Repository, base)
	}
	if commit == "" || base == w.ref() {
		return w.commitOf(ctx, w.Repository, "HEAD"), "HEAD"
	}
	return commit, shortName(base)
}

func (w *Worktree) compare(ctx context.Context, c *Changes) error {
	if err := w.errIfMoved(); err != nil {
		return err
	}
	var base string
	base, c.Base = w.baseCommit(ctx)
	dir, tip := w.Repository, w.ref()
	var uncommitted []string
	if isCheckout(w.Path) {
		entries, err := w.status(ctx, w.Path, "--untracked-files=all")
		if err != nil {
			return err
		}
		c.Conflicts = atMost(listLimit, paths(slices.DeleteFunc(slices.Clone(entries), isResolved)))
		// In the middle of a rebase or a merge, the files and HEAD are git's own work in progress, so
		// the branch is compared instead.
		if c.State = w.operationIn(ctx, w.Path); c.State == "" {
			dir, tip, uncommitted = w.Path, "HEAD", paths(entries)
			c.Uncommitted = atMost(listLimit, uncommitted)
			if branch, _ := w.git(ctx, dir, "branch", "--show-current"); branch != w.Branch {
				c.Note = fmt.Sprintf("the worktree is on %s, not on %s", cmp.Or(branch, "no branch"), w.Branch)
			}
		}
	}
	counts, err := w.git(ctx, dir, "rev-list", "--count", "--left-right", base+"..."+tip, "--")
	if err != nil {
		return err
	}
	behind, ahead, _ := strings.Cut(counts, "\t")
	if c.Commits, _ = strconv.Atoi(ahead); c.Commits > 0 {
		files, err := w.changedFiles(ctx, dir, base, tip)
		if err != nil {
			return err
		}
		c.Files = atMost(listLimit, files)
	}
	if c.Commits+len(uncommitted) > 0 {
		if c.Added, c.Deleted, err = w.countLines(ctx, dir, base, tip, len(uncommitted) > 0); err != nil {
			return err
		}
	}
	switch {
	case c.State != "":
	case c.Commits == 0 && w.hasCommitted(ctx), len(c.Files) > 0 && behind != "0" && w.hasChangesOf(ctx, dir, base, tip):
		c.State = Merged
	case behind != "0" && c.Commits+len(uncommitted) > 0 && len(c.Conflicts) == 0:
		conflicts, err := w.conflictsWith(ctx, dir, base, tip, uncommitted)
		c.Conflicts = atMost(listLimit, conflicts)
		return err
	}
	return nil
}

// isResolved reports whether an entry of `git status` is free of conflict.
func isResolved(entry string) bool {
	return !strings.Contains(entry[:2], "U") && entry[:2] != "AA" && entry[:2] != "DD"
}

// operationIn names what git has begun in a checkout and not finished, or returns "".
func (g Git) operationIn(ctx context.Context, dir string) State {
	gitDir, err := g.git(ctx, dir, "rev-parse", "--absolute-git-dir")
	for _, sign := range [][2]string{
		{"rebase-merge", "rebasing"}, {"rebase-apply", "rebasing"}, {"MERGE_HEAD", "merging"},
		{"CHERRY_PICK_HEAD", "cherry-picking"}, {"REVERT_HEAD", "reverting"},
	} {
		if err == nil && exists(filepath.Join(gitDir, sign[0])) {
			return State(sign[1])
		}
	}
	return ""
}

// hasCommitted reports whether the branch holds a commit that was made on it. One
// that has merely followed its base has no work to call merged.
func (w *Worktree) hasCommitted(ctx context.Context) bool {
	log, _ := w.git(ctx, w.Repository, "log", "--walk-reflogs", "--no-show-signature", "--format=%gs", w.ref(), "--")
	for action := range strings.Lines(log) { // the newest first
		if strings.HasPrefix(action, "reset:") {
			break
		} else if strings.HasPrefix(action, "commit") || strings.HasPrefix(action, "cherry-pick") {
			return true
		}
	}
	return false
}

// hasChangesOf reports whether merging other into tip would change no file, as
// after a squash or a rebase.
func (g Git) hasChangesOf(ctx context.Context, dir, tip, other string) bool {
	aside, done, err := g.setAside(ctx, dir)
	if err != nil {
		return false
	}
	defer done()
	merged, err := aside.run(ctx, "merge-tree", "--write-tree", "--no-messages", tip, other)
	tree, _ := g.git(ctx, dir, "rev-parse", tip+"^{tree}")
	return err == nil && merged == tree
}

func shortName(revision string) string {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/", "refs/tags/"} {
		if name, found := strings.CutPrefix(revision, prefix); found {
			return name
		}
	}
	return fmt.Sprintf("%.12s", revision)
}

// changedFiles returns the files that tip has changed since it parted from other.
func (g Git) changedFiles(ctx context.Context, dir, other, tip string) ([]string, error) {
	return g.list(ctx, dir, "diff", "-z", "--name-only", "--no-renames", other+"..."+tip, "--")
}

// conflictsWith merges tip and the uncommitted files into base, in a temporary
// object store, and returns the files that conflict.
func (g Git) conflictsWith(ctx context.Context, dir, base, tip string, uncommitted []string) ([]string, error) {
	aside, done, err := g.setAside(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer done()
	// Only a file that the base has changed too can conflict, and the others may be large.
	inBase, err := g.changedFiles(ctx, dir, tip, base)
	if err != nil {
		return nil, err
	}
	slices.Sort(inBase)
	contested := slices.DeleteFunc(slices.Clone(uncommitted), func(name string) bool {
		_, found := slices.BinarySearch(inBase, name)
		return !found
	})
	if len(contested) > 0 {
		if tip, err = commitAside(ctx, aside, tip, contested); err != nil {
			return nil, err
		}
	}
	output, err := aside.run(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", base, tip)
	// It prints the merged tree and then the conflicts, for which it exits with 1.
	if names := splitNUL(output); len(names) > 1 || err == nil && len(names) == 1 {
		return names[1:], nil
	}
	return nil, errors.Join(err, errors.New("finding conflicts needs git 2.38"))
}

// commitAside returns a commit on top of tip that has the files as they are now.
func commitAside(ctx context.Context, aside invocation, tip string, files []string) (string, error) {
	if _, err := aside.run(ctx, "read-tree", tip); err != nil {
		return "", err
	}
	update := aside
	update.stdin = strings.Join(files, "\x00")
	if _, err := update.run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	tree, err := aside.run(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	return aside.run(ctx, "commit-tree", "--no-gpg-sign", "-p", tip, "-m", "uncommitted", tree)
}
