package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// CheckOut makes the worktree, whose folder does not exist, and its branch if that
// is new. The notes say what it lacks.
func (w *Worktree) CheckOut(ctx context.Context) (notes []string, err error) {
	add := []string{w.Path, w.Branch}
	isNew := w.commitOf(ctx, w.Repository, w.ref()) == ""
	if isNew && w.Upstream != "" {
		add = []string{"--track", "-b", w.Branch, w.Path, w.Upstream}
	} else if isNew {
		add = []string{"-b", w.Branch, w.Path, w.Start}
	}
	common, err := w.commonDir(ctx, w.Repository)
	if err == nil {
		err = w.makeFolder(common)
	}
	if err != nil {
		return nil, err
	}
	// If the folder was deleted by hand, git still has the path registered.
	_, _ = w.git(ctx, w.Repository, "worktree", "remove", w.Path)
	if keys := filepath.Join(common, "git-crypt"); exists(keys) {
		err = w.addWithKeys(ctx, add, keys)
	} else {
		_, err = w.git(ctx, w.Repository, append([]string{"worktree", "add"}, add...)...)
	}
	if err == nil {
		return w.prepare(ctx), nil
	}
	// git keeps the branch after any failure, and the folder too if a hook failed.
	ctx = context.WithoutCancel(ctx)
	_, _ = w.git(ctx, w.Repository, "worktree", "remove", "--force", "--force", w.Path)
	if isNew && w.commitOf(ctx, w.Repository, w.ref()) == w.Start {
		w.deleteBranch(ctx)
	}
	w.removeEmptyFolder()
	if strings.Contains(err.Error(), "already") {
		err = fmt.Errorf("%w; choose another branch, or give an existing worktree as cwd", err)
	}
	// git does not say why it could not write a file.
	if disk := new(syscall.Statfs_t); strings.Contains(err.Error(), "unable to write") && syscall.Statfs(w.Repository, disk) == nil {
		err = fmt.Errorf("the disk seems too full for a worktree, with %d KB of space left: %w", disk.Bavail*uint64(disk.Bsize)>>10, err)
	}
	return nil, err
}

// addWithKeys checks out a repository under git-crypt, whose filter looks for its
// keys in each worktree's own git folder.
func (w *Worktree) addWithKeys(ctx context.Context, add []string, keys string) error {
	if _, err := w.git(ctx, w.Repository, append([]string{"worktree", "add", "--no-checkout"}, add...)...); err != nil {
		return err
	}
	gitDir, err := w.git(ctx, w.Path, "rev-parse", "--absolute-git-dir")
	if err == nil {
		err = os.Symlink(filepath.Join("..", "..", filepath.Base(keys)), filepath.Join(gitDir, filepath.Base(keys)))
	}
	if err == nil { // Without an index, this fills the worktree and runs the post-checkout hook.
		_, err = w.git(ctx, w.Path, "checkout", "--quiet", "--no-recurse-submodules", w.Branch, "--")
	}
	return err
}

// makeFolder makes the folder of worktrees, and has git ignore it in two ways.
// `git clean -x` deletes the folder's own .gitignore, and not every tool reads the
// repository's exclude file.
func (w *Worktree) makeFolder(commonDir string) error {
	const rule = "/" + folderName + "/"
	folder, exclude := filepath.Dir(w.Path), filepath.Join(commonDir, "info", "exclude")
	if err := errors.Join(os.MkdirAll(folder, 0o755), os.MkdirAll(filepath.Dir(exclude), 0o755)); err != nil {
		return err
	}
	if ignore := filepath.Join(folder, ".gitignore"); !exists(ignore) {
		if err := os.WriteFile(ignore, []byte("*\n"), 0o644); err != nil {
			return err
		}
	}
	if rules, _ := os.ReadFile(exclude); slices.Contains(strings.Fields(string(rules)), rule) {
		return nil
	}
	file, err := os.OpenFile(exclude, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n# The worktrees of cuemux's workers\n" + rule + "\n")
	return errors.Join(err, file.Close())
}
