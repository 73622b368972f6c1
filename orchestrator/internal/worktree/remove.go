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

// RemoveOptions says what may go with a worktree.
type RemoveOptions struct {
	// DiscardIgnored lets its ignored files go.
	DiscardIgnored bool
	// Merged is the commit that [Worktree.Merge] has landed. The branch goes too if it
	// still stands there.
	Merged string
}

// Remove removes the worktree unless it holds anything that exists nowhere else.
// Ignored files count, since .env is one.
func (w *Worktree) Remove(ctx context.Context, options RemoveOptions) Removal {
	kept := func(why string) Removal {
		return Removal{Message: fmt.Sprintf("the worktree %s was kept: %s", w.Path, why)}
	}
	if err := w.errIfMoved(); err != nil {
		return kept(err.Error())
	}
	remove := []string{"worktree", "remove", w.Path}
	if w.Exists() {
		ignored, hasModules, err := w.inspect(ctx)
		if err != nil {
			return kept(err.Error())
		}
		if !options.DiscardIgnored {
			if ignored = w.withoutCopies(ctx, slices.DeleteFunc(ignored, w.isCache)); len(ignored) > 0 {
				return Removal{kept("it has ignored files (" + summary(ignored) + ")").Message, true}
			}
		}
		if hasModules { // git refuses any worktree with a submodule, however clean
			remove = append(remove, "--force")
		}
	}
	if _, err := w.git(ctx, w.Repository, remove...); err != nil && w.Exists() {
		return kept(err.Error())
	}
	w.removeEmptyFolder()
	switch tip := w.commitOf(ctx, w.Repository, w.ref()); {
	case tip == "":
		return Removal{Message: "the worktree was removed"}
	case tip == options.Merged && !w.isTrunk(ctx):
		if _, err := w.git(ctx, w.Repository, "branch", "-D", w.Branch); err != nil {
			return Removal{Message: fmt.Sprintf("the worktree was removed; the branch %s stays: %v", w.Branch, err)}
		}
		return Removal{Message: "the worktree and the branch were removed"}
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
	if ignored, err = w.inspectFiles(ctx, w.Path); err != nil {
		return nil, false, err
	}
	if loose, err := w.git(ctx, w.Path, "rev-list", "-1", "HEAD", "--not", "--branches", "--tags", "--remotes"); err != nil || loose != "" {
		return nil, false, errors.New("it has commits that are on no branch")
	}
	if operation := w.operationIn(ctx, w.Path); operation != "" {
		return nil, false, fmt.Errorf("it is still %s", operation)
	}
	if commit := w.abandonedCommit(ctx); commit != "" {
		return nil, false, fmt.Errorf("the commit %.10s is only in its reflog; `git branch NAME %.10[1]s` saves it, and `git worktree remove` gives it up", commit)
	}
	// A worker may have workers of its own, whose worktrees look like ignored files.
	others, err := w.git(ctx, w.Repository, "worktree", "list", "--porcelain")
	if err != nil || strings.Contains(others, "worktree "+w.Path+"/") {
		return nil, false, errors.New("it holds another worktree")
	}
	modules, err := w.modulesFolder(ctx, w.Path)
	if err != nil || !exists(modules) {
		return ignored, false, err
	}
	name, err := w.unsavedSubmodule(ctx, modules)
	if name != "" {
		err = fmt.Errorf("its submodule %s has commits that are not pushed", name)
	}
	return ignored, true, err
}

// abandonedCommit returns a commit that the worktree left by a checkout or a reset, and whose
// changes are nowhere else, or "". A commit that an amend or a rebase replaced does not count,
// since it has a successor.
func (w *Worktree) abandonedCommit(ctx context.Context) string {
	log, _ := w.git(ctx, w.Path, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--")
	seen, wasLeft := map[string]bool{}, false
	for entry := range strings.Lines(log) { // the newest first
		commit, action, _ := strings.Cut(entry, " ")
		if wasLeft && !seen[commit] {
			loose, err := w.git(ctx, w.Path, "rev-list", "-1", commit, "--not", "--branches", "--tags", "--remotes")
			if (err != nil || loose != "") && !w.hasChangesOf(ctx, w.Path, "HEAD", commit) {
				return commit
			}
		}
		seen[commit], wasLeft = true, strings.HasPrefix(action, "checkout:") || strings.HasPrefix(action, "reset:")
	}
	return ""
}

// isCache reports whether an ignored file or folder is a cache, which its program will create
// again.
func (w *Worktree) isCache(name string) bool {
	return slices.Contains([]string{".DS_Store", "__pycache__"}, filepath.Base(name)) || exists(filepath.Join(w.Path, name, "CACHEDIR.TAG"))
}

// isTrunk reports whether the branch is the repository's main line, which outlives a merge.
func (w *Worktree) isTrunk(ctx context.Context) bool {
	remotes, _ := w.git(ctx, w.Repository, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	return w.Branch == "main" || w.Branch == "master" || remotes == "refs/remotes/origin/"+w.Branch
}

// inspectFiles returns the ignored files of a checkout and its submodules, or an
// error if it has changes that are not committed.
func (g Git) inspectFiles(ctx context.Context, dir string) (ignored []string, err error) {
	entries, err := g.status(ctx, dir, "--ignored")
	if err != nil {
		return nil, err
	}
	changed := slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return strings.HasPrefix(entry, "!!") })
	if len(changed) > 0 {
		return nil, fmt.Errorf("it has files that are not committed (%s)", summary(paths(changed)))
	}
	// Status does not see edits to files marked assume-unchanged or skip-worktree.
	// A sparse checkout marks the files that it leaves out.
	files, err := g.list(ctx, dir, "ls-files", "-z", "-v")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if flag, name, _ := strings.Cut(file, " "); flag != "H" && exists(filepath.Join(dir, name)) {
			return nil, fmt.Errorf("git does not track changes to its file %s", name)
		}
	}
	ignored = paths(entries)
	for _, module := range g.submodulesOf(ctx, dir) {
		inside := filepath.Join(dir, module.path)
		if info, err := os.Stat(filepath.Join(inside, ".git")); err != nil {
			if files, _ := os.ReadDir(inside); len(files) > 0 {
				return nil, fmt.Errorf("it has files in the empty submodule %s", module.path)
			}
			continue
		} else if info.IsDir() {
			return nil, fmt.Errorf("it holds the repository %s", module.path)
		}
		names, err := g.inspectFiles(ctx, inside)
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
	if holders, _ := w.git(ctx, w.Repository, "for-each-ref", "--count=2", "--contains", w.Start); strings.Contains(holders, "\n") {
		flag = "-D"
	}
	_, err := w.git(ctx, w.Repository, "branch", flag, w.Branch)
	return err == nil
}
