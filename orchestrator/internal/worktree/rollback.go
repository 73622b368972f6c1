package worktree

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// reserveRoom takes the space that git needs to undo a merge, in case the merge fills the disk.
func (g Git) reserveRoom(ctx context.Context, dir string) (release func(), err error) {
	gitDir, err := g.git(ctx, dir, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	size := int64(1 << 20)
	if index, err := os.Stat(filepath.Join(gitDir, "index")); err == nil {
		size += index.Size()
	}
	room, err := os.CreateTemp(gitDir, "cuemux-room-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(room.Name()) // its space is freed when it is closed, or this process dies
	if _, err := room.Write(make([]byte, size)); err != nil {
		room.Close()
		return nil, fmt.Errorf("the disk seems too full for a merge: %w", err)
	}
	return func() { room.Close() }, nil
}

// takeBackFiles undoes a merge that failed while it wrote files, as on a full disk or
// when a filter fails. git leaves those behind, and its index does not know of them.
//
// The incoming files were clean before. One that holds anything but the start of what
// the merge would write has been edited since, and stays.
func (g Git) takeBackFiles(ctx context.Context, dir, branch string) error {
	incoming, err := g.changedFiles(ctx, dir, "HEAD", branch)
	if err != nil {
		return err
	}
	tracked, err := g.list(ctx, dir, "ls-files", "-z")
	if err != nil {
		return err
	}
	dirty, err := g.list(ctx, dir, "diff", "-z", "--name-only", "--no-renames", "--ignore-submodules")
	if err != nil {
		return err
	}
	slices.Sort(dirty)
	merged, _ := g.git(ctx, dir, "merge-tree", "--write-tree", "HEAD", branch) // an older git has none
	merged, _, _ = strings.Cut(cmp.Or(merged, branch), "\n")
	var restore, edited []string
	for _, name := range incoming {
		_, isTracked := slices.BinarySearch(tracked, name)
		if _, isDirty := slices.BinarySearch(dirty, name); isTracked && !isDirty {
			continue
		}
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			if !g.holdsStartOf(ctx, dir, name, merged) {
				edited = append(edited, name)
				continue
			}
			// The folders that this empties go too, as git would have it.
			for path := name; path != "." && os.Remove(filepath.Join(dir, path)) == nil; {
				path = filepath.Dir(path)
			}
		}
		if isTracked {
			restore = append(restore, name)
		}
	}
	if len(restore) > 0 { // This writes no index, and replaces no file.
		_, err = invocation{Git: g, dir: dir, stdin: strings.Join(restore, "\x00")}.run(ctx, "checkout-index", "-z", "--stdin")
	}
	if err == nil && len(edited) > 0 {
		err = fmt.Errorf("files have been edited meanwhile (%s)", summary(edited))
	}
	return err
}

// holdsStartOf reports whether a file or link holds a tree's version of it, or the start of that.
func (g Git) holdsStartOf(ctx context.Context, dir, name, tree string) bool {
	has, err := os.Readlink(filepath.Join(dir, name))
	if err != nil {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if has = string(data); err != nil {
			return false
		}
	}
	version, err := g.git(ctx, dir, "cat-file", "--filters", tree+":"+name)
	return has == "" || err == nil && strings.HasPrefix(version+"\n", has)
}

// abandonMerge is `git reset --merge` after a hook that formats. That reset discards whatever of
// the person's the hook has staged, and refuses if the hook has rewritten one of the merge's files.
func (g Git) abandonMerge(ctx context.Context, dir string, persons []string) error {
	in := invocation{Git: g, dir: dir, env: []string{"GIT_LITERAL_PATHSPECS=1"}}
	staged, err := g.list(ctx, dir, "diff-index", "--cached", "-z", "--name-only", "--diff-filter=u", "HEAD")
	if err != nil {
		return err
	}
	edited, err := g.list(ctx, dir, "diff", "-z", "--name-only", "--no-renames")
	if err != nil {
		return err
	}
	var unstage, stage []string
	for _, name := range staged {
		if slices.Contains(persons, name) {
			unstage = append(unstage, name)
		} else if slices.Contains(edited, name) {
			stage = append(stage, name) // which leaves a copy among git's objects
		}
	}
	if len(unstage) > 0 {
		_, err = in.run(ctx, append([]string{"reset", "--quiet", "HEAD", "--"}, unstage...)...)
	}
	if len(stage) > 0 && err == nil {
		_, err = in.run(ctx, append([]string{"add", "--force", "--"}, stage...)...)
	}
	if err == nil {
		_, err = in.run(ctx, "reset", "--merge", "--quiet")
	}
	return err
}
