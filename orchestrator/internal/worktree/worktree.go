// Package worktree manages the git worktrees of workers.
//
// It promises:
//   - a failed [Add] leaves no folder and no branch behind;
//   - [Worktree.Remove] deletes nothing that exists nowhere else, except ignored
//     files on request;
//   - [Worktree.Changes] takes no lock and writes nothing to the repository, so it
//     cannot disturb a worker's own git commands.
//
// Callers serialise Add, Restore and Remove, since git locks the repository's files.
package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// folderName holds the worktrees, inside the repository: an agent that trusts
// the repository then trusts them too.
const folderName = ".cuemux"

// Worktree is a git worktree made for a worker. It is stored as JSON.
type Worktree struct {
	// Repository is the checkout that the worktree was made from.
	Repository string `json:"repository"`
	Path       string `json:"path"`
	Branch     string `json:"branch"`
	// Start is the commit at which cuemux made the branch, or "" if it existed.
	Start string `json:"base"`
	// Base is the branch or commit that the work is compared with. If empty, it is
	// the repository's HEAD.
	Base string `json:"compare_with,omitempty"`
}

// Added is the result of [Add].
type Added struct {
	*Worktree
	// Dir is the folder in the worktree that corresponds to the one given.
	Dir string
	// Reused says that an earlier worker had left this worktree.
	Reused bool
	// Notes say what the worktree lacks.
	Notes []string
}

// Add checks out a branch in a worktree of the repository that holds dir. A new
// branch starts at base, or at HEAD if that is empty. If an earlier worker's
// worktree still has the branch, that one is returned as it is.
func Add(ctx context.Context, dir, branch, base string) (Added, error) {
	place, err := git(ctx, dir, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return Added{}, fmt.Errorf("worktree needs cwd to be in a git repository: %w", err)
	}
	top, below, _ := strings.Cut(place, "\n")
	if !isBranchName(ctx, top, branch) {
		return Added{}, fmt.Errorf("worktree %.80q is not a valid branch name; give one such as fix-login", branch)
	}
	w := &Worktree{Repository: top, Branch: branch}
	if w.Base, err = lastingName(ctx, top, base); err != nil {
		return Added{}, err
	}
	added := Added{Worktree: w}
	w.Path = leftBehind(ctx, top, branch)
	if added.Reused = w.Path != ""; !added.Reused {
		w.Path = freePath(filepath.Join(top, folderName, strings.ReplaceAll(branch, "/", "-")))
	}
	if !exists(w.Path) {
		added.Reused = false
		if added.Notes, err = w.checkOut(ctx); err != nil {
			return Added{}, err
		}
		added.Notes = append(added.Notes, w.startNotes(ctx, base)...)
	}
	if added.Dir = filepath.Join(w.Path, below); !exists(added.Dir) { // the branch does not have that folder
		added.Dir = w.Path
	}
	return added, nil
}

// Restore checks the worktree out again, at the same path, if it was removed.
// The notes say what it lacks.
func (w *Worktree) Restore(ctx context.Context) (restored bool, notes []string, err error) {
	if exists(w.Path) {
		if branch, _ := git(ctx, w.Path, "branch", "--show-current"); branch != "" && branch != w.Branch {
			notes = append(notes, fmt.Sprintf("the worktree is now on the branch %s, not %s", branch, w.Branch))
		}
		return false, notes, nil
	}
	notes, err = w.checkOut(ctx)
	return err == nil, notes, err
}

// isBranchName rejects what git would expand, too: "@", "@{-1}" and "HEAD".
func isBranchName(ctx context.Context, top, branch string) bool {
	if branch == "@" || strings.HasPrefix(branch, "-") {
		return false
	}
	expanded, err := git(ctx, top, "check-ref-format", "--branch", branch)
	return err == nil && expanded == branch
}

// lastingName returns the full name of the branch or tag that a revision names,
// or else its commit: "HEAD~2" would mean something else later.
func lastingName(ctx context.Context, top, revision string) (string, error) {
	commit := commitOf(ctx, top, cmp.Or(revision, "HEAD"))
	switch {
	case commit == "" && revision == "":
		return "", fmt.Errorf("the repository %s has no commit to branch from; make one first", top)
	case commit == "":
		return "", fmt.Errorf("base %.80q is no branch, tag or commit of %s", revision, top)
	}
	if name, _ := git(ctx, top, "rev-parse", "--symbolic-full-name", cmp.Or(revision, "HEAD")); strings.HasPrefix(name, "refs/") {
		return name, nil
	}
	return commit, nil
}

// leftBehind returns the path of the worktree in cuemux's folder that has the branch, or "".
func leftBehind(ctx context.Context, top, branch string) string {
	path, _ := git(ctx, top, "for-each-ref", "--count=1", "--format=%(refname) %(worktreepath)", "refs/heads/"+branch)
	if path, same := strings.CutPrefix(path, "refs/heads/"+branch+" "); same && filepath.Dir(path) == filepath.Join(top, folderName) {
		return path
	}
	return ""
}

// freePath returns path, or the first of path-2, path-3 and so on that does not exist.
func freePath(path string) string {
	free := path
	for n := 2; exists(free); n++ {
		free = fmt.Sprintf("%s-%d", path, n)
	}
	return free
}

// checkOut makes the worktree at w.Path, which does not exist, and prepares it.
func (w *Worktree) checkOut(ctx context.Context) (notes []string, err error) {
	add := []string{"worktree", "add", w.Path, w.Branch}
	isNew := commitOf(ctx, w.Repository, w.ref()) == ""
	if isNew {
		w.Start = cmp.Or(commitOf(ctx, w.Repository, w.Base), commitOf(ctx, w.Repository, "HEAD"))
		add = []string{"worktree", "add", "-b", w.Branch, w.Path, w.Start}
	}
	folder := filepath.Dir(w.Path)
	if err = os.Mkdir(folder, 0o755); err == nil {
		err = os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o644)
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	// If the folder was deleted by hand, git still has the path registered.
	_, _ = git(ctx, w.Repository, "worktree", "remove", w.Path)
	if _, err := git(ctx, w.Repository, add...); err != nil {
		// git keeps the branch after any failure, and the folder too if a hook failed.
		_, _ = git(ctx, w.Repository, "worktree", "remove", "--force", w.Path)
		if isNew {
			_, _ = git(ctx, w.Repository, "update-ref", "-d", w.ref(), w.Start)
		}
		w.removeEmptyFolder()
		if strings.Contains(err.Error(), "already") {
			err = fmt.Errorf("%w; choose another branch, or give an existing worktree as cwd", err)
		}
		return nil, err
	}
	return w.prepare(ctx), nil
}

// startNotes warns where the branch does not start where the caller may expect.
func (w *Worktree) startNotes(ctx context.Context, base string) []string {
	if w.Start == "" && base != "" {
		return []string{fmt.Sprintf("the branch %s existed, so it was not moved to %s; its changes are compared with that", w.Branch, base)}
	}
	if w.Start == "" || base != "" {
		return nil
	}
	var notes []string
	if remote, _ := git(ctx, w.Repository, "for-each-ref", "--count=1", "--format=%(refname:short)", "refs/remotes/*/"+w.Branch); remote != "" {
		notes = append(notes, fmt.Sprintf("the new branch starts at HEAD, not at %s; base would choose that", remote))
	}
	if dirty, _ := status(ctx, w.Repository); len(dirty) > 0 {
		notes = append(notes, "the worktree lacks what is not committed in the main checkout: "+summary(paths(dirty)))
	}
	return notes
}

func (w *Worktree) ref() string { return "refs/heads/" + w.Branch }

// Holds reports whether dir is the worktree or lies in it.
func (w *Worktree) Holds(dir string) bool { return strings.HasPrefix(dir+"/", w.Path+"/") }

// Exists reports whether the worktree's folder is there.
func (w *Worktree) Exists() bool { return exists(w.Path) }

// removeEmptyFolder removes the folder of worktrees after the last one.
func (w *Worktree) removeEmptyFolder() {
	folder := filepath.Dir(w.Path)
	if entries, _ := os.ReadDir(folder); len(entries) == 1 && entries[0].Name() == ".gitignore" {
		_ = os.Remove(filepath.Join(folder, ".gitignore"))
		_ = os.Remove(folder)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
