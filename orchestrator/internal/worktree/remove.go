package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Removal says what became of a worktree.
type Removal struct {
	// Message says so in a sentence.
	Message string
	// OnlyIgnored says that it was kept for nothing but ignored files.
	OnlyIgnored bool
}

// Remove removes the worktree unless it holds anything that exists nowhere else.
// Ignored files count, since .env is one, unless discardIgnored is set.
func (w *Worktree) Remove(ctx context.Context, discardIgnored bool) Removal {
	kept := func(why string) Removal {
		return Removal{Message: fmt.Sprintf("the worktree %s was kept: %s", w.Path, why)}
	}
	remove := []string{"worktree", "remove", w.Path}
	if w.Exists() {
		ignored, hasModules, err := w.inspect(ctx)
		if err != nil {
			return kept(err.Error())
		}
		if !discardIgnored {
			if ignored = w.withoutCopies(ctx, ignored); len(ignored) > 0 {
				return Removal{kept("it has ignored files (" + summary(ignored) + ")").Message, true}
			}
		}
		if hasModules { // git refuses any worktree with a submodule, however clean
			remove = append(remove, "--force")
		}
	}
	if _, err := git(ctx, w.Repository, remove...); err != nil && w.Exists() {
		return kept(err.Error())
	}
	w.removeEmptyFolder()
	switch tip := commitOf(ctx, w.Repository, w.ref()); {
	case tip == "":
		return Removal{Message: "the worktree was removed"}
	case tip == w.Start && w.deleteBranch(ctx):
		return Removal{Message: fmt.Sprintf("the worktree and the branch %s had no work, and were removed", w.Branch)}
	}
	return Removal{Message: fmt.Sprintf("the worktree was removed; the branch %s stays, with its commits", w.Branch)}
}

// inspect returns the worktree's ignored files. Its error says what other work
// would be lost with the worktree.
func (w *Worktree) inspect(ctx context.Context) (ignored []string, hasModules bool, err error) {
	// Without its .git file, git would answer for the repository around it.
	if !isCheckout(w.Path) {
		return nil, false, errors.New("it is no git worktree any more")
	}
	if ignored, err = inspectFiles(ctx, w.Path); err != nil {
		return nil, false, err
	}
	if loose, err := git(ctx, w.Path, "rev-list", "-1", "HEAD", "--not", "--branches", "--tags", "--remotes"); err != nil || loose != "" {
		return nil, false, errors.New("it has commits that are on no branch")
	}
	// A worker may have workers of its own, whose worktrees look like ignored files.
	others, err := git(ctx, w.Repository, "worktree", "list", "--porcelain")
	if err != nil || strings.Contains(others, "worktree "+w.Path+"/") {
		return nil, false, errors.New("it holds another worktree")
	}
	modules, err := modulesFolder(ctx, w.Path)
	if err != nil || !exists(modules) {
		return ignored, false, err
	}
	name, err := w.unsavedSubmodule(ctx, modules)
	if name != "" {
		err = fmt.Errorf("its submodule %s has commits that are not pushed", name)
	}
	return ignored, true, err
}

// inspectFiles returns the ignored files of a checkout and its submodules, or an
// error if it has changes that are not committed.
func inspectFiles(ctx context.Context, dir string) (ignored []string, err error) {
	entries, err := status(ctx, dir, "--ignored")
	if err != nil {
		return nil, err
	}
	changed := slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return strings.HasPrefix(entry, "!!") })
	if len(changed) > 0 {
		return nil, fmt.Errorf("it has files that are not committed (%s)", summary(paths(changed)))
	}
	// Status does not see edits to files marked assume-unchanged or skip-worktree.
	// A sparse checkout marks the files that it leaves out.
	files, err := list(ctx, dir, "ls-files", "-z", "-v")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if flag, name, _ := strings.Cut(file, " "); flag != "H" && exists(filepath.Join(dir, name)) {
			return nil, fmt.Errorf("git does not track changes to its file %s", name)
		}
	}
	ignored = paths(entries)
	for _, module := range submodulesOf(ctx, dir) {
		inside := filepath.Join(dir, module.path)
		if info, err := os.Stat(filepath.Join(inside, ".git")); err != nil {
			if files, _ := os.ReadDir(inside); len(files) > 0 {
				return nil, fmt.Errorf("it has files in the empty submodule %s", module.path)
			}
			continue
		} else if info.IsDir() {
			return nil, fmt.Errorf("it holds the repository %s", module.path)
		}
		names, err := inspectFiles(ctx, inside)
		if err != nil {
			return nil, fmt.Errorf("in the submodule %s, %w", module.path, err)
		}
		for _, name := range names {
			ignored = append(ignored, module.path+"/"+name)
		}
	}
	return ignored, nil
}

// withoutCopies drops the files and folders that were copied from the main
// checkout and are still the same there.
func (w *Worktree) withoutCopies(ctx context.Context, ignored []string) []string {
	if len(ignored) == 0 {
		return nil
	}
	names, _ := w.included(ctx)
	copied := map[string]bool{}
	for _, name := range names {
		copied[name] = true
	}
	return slices.DeleteFunc(ignored, func(entry string) bool {
		return filepath.WalkDir(filepath.Join(w.Path, entry), func(path string, file fs.DirEntry, err error) error {
			if name, _ := filepath.Rel(w.Path, path); err == nil && !file.IsDir() && (!copied[name] || !w.isUnchangedCopy(name, file)) {
				return errors.New("it differs")
			}
			return err
		}) == nil
	})
}

func (w *Worktree) isUnchangedCopy(name string, file fs.DirEntry) bool {
	path := filepath.Join(w.Path, name)
	if want, isLink := w.linkTarget(name); isLink || !file.Type().IsRegular() {
		target, err := os.Readlink(path)
		return err == nil && target == want
	}
	sum := checksum(path)
	return sum != "" && sum == checksum(filepath.Join(w.Repository, name))
}

// checksum returns "" for a file that cannot be read.
func checksum(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return string(hash.Sum(nil))
}

// deleteBranch deletes the branch if another ref, or HEAD, has all its commits.
func (w *Worktree) deleteBranch(ctx context.Context) bool {
	flag := "-d"
	if holders, _ := git(ctx, w.Repository, "for-each-ref", "--count=2", "--contains", w.Start); strings.Contains(holders, "\n") {
		flag = "-D"
	}
	_, err := git(ctx, w.Repository, "branch", flag, w.Branch)
	return err == nil
}
