package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// listLimit is the most names in one list of [Changes].
const listLimit = 20

// Changes is what a worker has done, compared with its base.
type Changes struct {
	// Base is the branch or commit that it is compared with.
	Base    string `json:"base"`
	Commits int    `json:"commits"`
	// Files are those that the commits change, and Uncommitted those changed since.
	// A long list ends with "and N more".
	Files       []string `json:"files,omitempty"`
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Conflicts are the files that would conflict if all of this were merged into the base.
	Conflicts []string `json:"conflicts,omitempty"`
	// Note says what could not be found out, or that the worker has left its branch.
	Note string `json:"note,omitempty"`
}

// String gives the counts in a few words, such as "2 commits, 3 files, 1 uncommitted".
func (c Changes) String() string {
	var parts []string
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
	if len(c.Conflicts) > 0 {
		parts = append(parts, "conflicts with "+c.Base)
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

func (w *Worktree) compare(ctx context.Context, c *Changes) error {
	base := commitOf(ctx, w.Repository, w.Base)
	c.Base = shortName(w.Base)
	if base == "" || w.Base == w.ref() {
		base, c.Base = commitOf(ctx, w.Repository, "HEAD"), "HEAD"
	}
	dir, tip := w.Repository, w.ref()
	var uncommitted []string
	if isCheckout(w.Path) {
		dir, tip = w.Path, "HEAD"
		entries, err := status(ctx, dir, "--untracked-files=all")
		if err != nil {
			return err
		}
		uncommitted = paths(entries)
		c.Uncommitted = atMost(listLimit, uncommitted)
		if branch, _ := git(ctx, dir, "branch", "--show-current"); branch != w.Branch {
			c.Note = fmt.Sprintf("the worktree is on %s, not on %s", cmp.Or(branch, "no branch"), w.Branch)
		}
	}
	counts, err := git(ctx, dir, "rev-list", "--count", "--left-right", base+"..."+tip, "--")
	if err != nil {
		return err
	}
	behind, ahead, _ := strings.Cut(counts, "\t")
	if c.Commits, _ = strconv.Atoi(ahead); c.Commits > 0 {
		files, err := changedFiles(ctx, dir, base, tip)
		if err != nil {
			return err
		}
		c.Files = atMost(listLimit, files)
	}
	if behind == "0" || c.Commits+len(uncommitted) == 0 {
		return nil
	}
	conflicts, err := conflictsWith(ctx, dir, base, tip, uncommitted)
	c.Conflicts = atMost(listLimit, conflicts)
	return err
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
func changedFiles(ctx context.Context, dir, other, tip string) ([]string, error) {
	return list(ctx, dir, "diff", "-z", "--name-only", "--no-renames", other+"..."+tip, "--")
}

// conflictsWith merges tip and the uncommitted files into base, in a temporary
// object store, and returns the files that conflict.
func conflictsWith(ctx context.Context, dir, base, tip string, uncommitted []string) ([]string, error) {
	objects, err := git(ctx, dir, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "cuemux-merge")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	aside := invocation{dir: dir, env: []string{
		"GIT_OBJECT_DIRECTORY=" + scratch, `GIT_ALTERNATE_OBJECT_DIRECTORIES="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(objects) + `"`,
		"GIT_INDEX_FILE=" + filepath.Join(scratch, "index"),
		"GIT_AUTHOR_NAME=cuemux", "GIT_AUTHOR_EMAIL=cuemux", "GIT_COMMITTER_NAME=cuemux", "GIT_COMMITTER_EMAIL=cuemux",
	}}
	// Only a file that the base has changed too can conflict, and the others may be large.
	inBase, err := changedFiles(ctx, dir, tip, base)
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
