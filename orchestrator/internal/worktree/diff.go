package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Diff returns all that the worker has changed since it parted from its base, as a
// patch: committed or not, and new files too. stat gives only the count for each file, and
// paths, which start at the worktree's top, narrow it.
func (w *Worktree) Diff(ctx context.Context, stat bool, paths []string) (string, error) {
	if stat {
		return w.diffAs(ctx, "--stat", paths)
	}
	return w.diffAs(ctx, "--patch", paths)
}

// DiffNames returns the files that [Worktree.Diff] shows, a renamed one under both its names.
func (w *Worktree) DiffNames(ctx context.Context, paths []string) ([]string, error) {
	names, err := w.diffAs(ctx, "--name-only --no-renames -z", paths)
	return splitNUL(names), err
}

func (w *Worktree) diffAs(ctx context.Context, form string, paths []string) (string, error) {
	if err := w.errIfMoved(); err != nil {
		return "", err
	}
	base, _ := w.baseCommit(ctx)
	if isCheckout(w.Path) && w.operationIn(ctx, w.Path) == "" {
		return w.diff(ctx, w.Path, base, "HEAD", true, form, paths)
	}
	if w.commitOf(ctx, w.Repository, w.ref()) == "" {
		return "", errors.New("its worktree and its branch " + w.Branch + " are gone")
	}
	return w.diff(ctx, w.Repository, base, w.ref(), false, form, paths)
}

// diff compares the place where tip parted from base with tip, or with the files in dir.
func (g Git) diff(ctx context.Context, dir, base, tip string, withFiles bool, form string, paths []string) (string, error) {
	args := strings.Fields("diff --no-ext-diff --no-color " + form)
	if !withFiles {
		return g.git(ctx, dir, slices.Concat(args, []string{base + "..." + tip, "--"}, paths)...)
	}
	aside, done, err := g.setAside(ctx, dir)
	if err != nil {
		return "", err
	}
	defer done()
	// Only a file that the index knows shows in a diff.
	if _, err := aside.run(ctx, "add", "--intent-to-add", "--ignore-errors", "--", "."); err != nil && ctx.Err() != nil {
		return "", err
	}
	return aside.run(ctx, slices.Concat(args, []string{"--merge-base", base, "--"}, paths)...)
}

func (g Git) countLines(ctx context.Context, dir, base, tip string, withFiles bool) (added, deleted int, err error) {
	table, err := g.diff(ctx, dir, base, tip, withFiles, "--numstat", nil)
	for row := range strings.Lines(table) {
		if columns := strings.Split(row, "\t"); len(columns) > 2 { // a binary file has "-"
			more, _ := strconv.Atoi(columns[0])
			fewer, _ := strconv.Atoi(columns[1])
			added, deleted = added+more, deleted+fewer
		}
	}
	return added, deleted, err
}

// setAside returns a way to run git in dir with a copy of its index and a temporary
// store for new objects, so that nothing is written to the repository.
func (g Git) setAside(ctx context.Context, dir string) (aside invocation, done func(), err error) {
	places, err := g.git(ctx, dir, "rev-parse", "--path-format=absolute", "--git-path", "objects", "--git-path", "index")
	if err != nil {
		return aside, nil, err
	}
	objects, index, _ := strings.Cut(places, "\n")
	scratch, err := os.MkdirTemp("", "cuemux-compare")
	if err != nil {
		return aside, nil, err
	}
	done = func() { _ = os.RemoveAll(scratch) }
	if err := copyIndex(index, filepath.Join(scratch, "index")); err != nil && !errors.Is(err, os.ErrNotExist) {
		done()
		return aside, nil, err
	}
	return invocation{Git: g, dir: dir, env: []string{
		"GIT_OBJECT_DIRECTORY=" + scratch, `GIT_ALTERNATE_OBJECT_DIRECTORIES="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(objects) + `"`,
		"GIT_INDEX_FILE=" + filepath.Join(scratch, "index"),
		"GIT_AUTHOR_NAME=cuemux", "GIT_AUTHOR_EMAIL=cuemux", "GIT_COMMITTER_NAME=cuemux", "GIT_COMMITTER_EMAIL=cuemux",
	}}, done, nil
}

// copyIndex copies git's index with its modification time, by which git knows which entries it
// cannot trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err == nil {
		err = os.WriteFile(to, data, 0o600)
	}
	if err == nil {
		err = os.Chtimes(to, info.ModTime(), info.ModTime())
	}
	return err
}
