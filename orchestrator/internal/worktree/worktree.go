// Package worktree manages the git worktrees of workers.
//
// It promises:
//   - a failed [Worktree.CheckOut] leaves no folder and no branch behind;
//   - [Worktree.Remove] deletes nothing that exists nowhere else, except ignored
//     files on request;
//   - [Worktree.Merge] lands the whole branch or changes nothing, and leaves
//     uncommitted work in every checkout alone;
//   - [Worktree.Changes] takes no lock and writes nothing to the repository, so it
//     cannot disturb a worker's own git commands.
//
// Callers serialise what changes a repository, by its [Git.LockName], since git locks
// the repository's files.
package worktree

import (
	"cmp"
	"context"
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
	Git `json:"-"`
	// Repository is the checkout that the worktree was made from.
	Repository string `json:"repository"`
	Path       string `json:"path"`
	Branch     string `json:"branch"`
	// Start is the commit at which cuemux made the branch, or "" if it existed.
	Start string `json:"base"`
	// Base is the branch or commit that the work is compared with. If empty, it is
	// the repository's HEAD.
	Base string `json:"compare_with,omitempty"`
	// Upstream is the remote's branch that a new branch starts at and tracks, if any.
	Upstream string `json:"upstream,omitempty"`
}

// Planned is the result of [Git.Plan].
type Planned struct {
	*Worktree
	// Below is the place of the given folder in its checkout.
	Below string
	// Reused says that an earlier worker has left this worktree, so it needs no checkout.
	Reused bool
	// Notes say where the branch does not start as the caller may expect.
	Notes []string
}

// Plan chooses a worktree for a branch of the repository that holds dir, and makes
// nothing. A branch that only a remote has will track that. Any other new one will
// start at base, or at HEAD if that is empty.
func (g Git) Plan(ctx context.Context, dir, branch, base string) (Planned, error) {
	place, err := g.git(ctx, dir, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return Planned{}, fmt.Errorf("worktree needs cwd to be in a git repository: %w", err)
	}
	top, below, _ := strings.Cut(place, "\n")
	if !g.isBranchName(ctx, top, branch) {
		return Planned{}, fmt.Errorf("worktree %.80q is not a valid branch name; give one such as fix-login", branch)
	}
	w := &Worktree{Git: g, Repository: top, Branch: branch}
	if w.Base, err = g.lastingName(ctx, top, base); err != nil {
		return Planned{}, err
	}
	if w.Path = w.checkoutOf(ctx, w.ref()); filepath.Dir(w.Path) != filepath.Join(top, folderName) {
		w.Path = freePath(filepath.Join(top, folderName, strings.ReplaceAll(branch, "/", "-")))
	}
	planned := Planned{Worktree: w, Below: below, Reused: w.Exists()}
	if !planned.Reused {
		w.chooseStart(ctx)
		planned.Notes = w.startNotes(ctx, base)
	}
	return planned, nil
}

// LockName names the repository that holds dir, the same from all its worktrees.
func (g Git) LockName(ctx context.Context, dir string) string {
	common, _ := g.commonDir(ctx, dir)
	return "repository " + cmp.Or(common, dir)
}

func (g Git) commonDir(ctx context.Context, dir string) (string, error) {
	return g.git(ctx, dir, "rev-parse", "--path-format=absolute", "--git-common-dir")
}

// Folder returns the folder so far below the worktree's top, or the top if the
// branch has no such folder.
func (w *Worktree) Folder(below string) string {
	if dir := filepath.Join(w.Path, below); exists(dir) {
		return dir
	}
	return w.Path
}

// Follow updates the worktree after a folder that holds it, or its repository, has
// been renamed. git links the two by absolute paths, which it must repair.
func (w *Worktree) Follow(ctx context.Context, from, to string) error {
	*w = w.renamed(from, to)
	if !w.Exists() {
		return nil
	}
	_, err := w.git(ctx, w.Repository, "worktree", "repair", w.Path)
	return err
}

// HasMoved reports whether the worktree is where that renaming would have put it. Its
// link to the repository still has the old path.
func (w *Worktree) HasMoved(from, to string) bool {
	now := w.renamed(from, to)
	link, err := os.ReadFile(filepath.Join(now.Path, ".git"))
	return err == nil && !w.Exists() && strings.HasPrefix(string(link), "gitdir: "+w.Repository+"/")
}

func (w *Worktree) renamed(from, to string) Worktree {
	// The folder may lie below the checkout's top, which was renamed with it.
	if below, found := strings.CutPrefix(from, w.Repository+"/"); found && strings.HasSuffix(to, "/"+below) {
		from, to = w.Repository, strings.TrimSuffix(to, "/"+below)
	}
	now := *w
	now.Repository, now.Path = Renamed(w.Repository, from, to), Renamed(w.Path, from, to)
	return now
}

// Renamed returns where path is after the folder from has become to.
func Renamed(path, from, to string) string {
	if rest, inside := strings.CutPrefix(path+"/", from+"/"); inside {
		return filepath.Join(to, rest)
	}
	return path
}

// Restore checks the worktree out again, at the same path, if it was removed.
// The notes say what it lacks.
func (w *Worktree) Restore(ctx context.Context) (restored bool, notes []string, err error) {
	if exists(w.Path) {
		if branch, _ := w.git(ctx, w.Path, "branch", "--show-current"); branch != "" && branch != w.Branch {
			notes = append(notes, fmt.Sprintf("the worktree is now on the branch %s, not %s", branch, w.Branch))
		}
		return false, notes, nil
	}
	if err := w.errIfMoved(); err != nil {
		return false, nil, err
	}
	w.chooseStart(ctx)
	notes, err = w.CheckOut(ctx)
	return err == nil, notes, err
}

// isBranchName rejects what git would expand, too: "@", "@{-1}" and "HEAD".
func (g Git) isBranchName(ctx context.Context, top, branch string) bool {
	if branch == "@" || strings.HasPrefix(branch, "-") {
		return false
	}
	expanded, err := g.git(ctx, top, "check-ref-format", "--branch", branch)
	return err == nil && expanded == branch
}

// lastingName returns the full name of the branch or tag that a revision names,
// or else its commit: "HEAD~2" would mean something else later.
func (g Git) lastingName(ctx context.Context, top, revision string) (string, error) {
	commit := g.commitOf(ctx, top, cmp.Or(revision, "HEAD"))
	switch {
	case commit == "" && revision == "":
		return "", fmt.Errorf("the repository %s has no commit to branch from; make one first", top)
	case commit == "":
		return "", fmt.Errorf("base %.80q is no branch, tag or commit of %s", revision, top)
	}
	if name, _ := g.git(ctx, top, "rev-parse", "--symbolic-full-name", cmp.Or(revision, "HEAD")); strings.HasPrefix(name, "refs/") {
		return name, nil
	}
	return commit, nil
}

// checkoutOf returns the folder in which a branch is checked out, or "".
func (w *Worktree) checkoutOf(ctx context.Context, ref string) string {
	line, _ := w.git(ctx, w.Repository, "for-each-ref", "--count=1", "--format=%(refname) %(worktreepath)", ref)
	if path, same := strings.CutPrefix(line, ref+" "); same {
		return path
	}
	return ""
}

func (w *Worktree) errIfMoved() error {
	if !exists(w.Repository) {
		return fmt.Errorf("its repository is no longer at %s; if that was renamed, use cuemux from the new folder", w.Repository)
	}
	return nil
}

// freePath returns path, or the first of path-2, path-3 and so on that does not exist.
func freePath(path string) string {
	free := path
	for n := 2; exists(free); n++ {
		free = fmt.Sprintf("%s-%d", path, n)
	}
	return free
}

// chooseStart sets where the branch will start, unless it exists.
func (w *Worktree) chooseStart(ctx context.Context) {
	if w.commitOf(ctx, w.Repository, w.ref()) != "" {
		return
	}
	preferred, _ := w.git(ctx, w.Repository, "config", "checkout.defaultRemote")
	remotes, _ := w.git(ctx, w.Repository, "for-each-ref", "--format=%(refname)", "refs/remotes/*/"+w.Branch)
	w.Upstream = ""
	for ref := range strings.FieldsSeq(remotes) {
		isSame := strings.HasSuffix(ref, "/"+w.Branch) // a pattern matches what lies below it, too
		if isSame && (w.Upstream == "" || ref == "refs/remotes/"+cmp.Or(preferred, "origin")+"/"+w.Branch) {
			w.Upstream = ref
		}
	}
	w.Start = cmp.Or(w.commitOf(ctx, w.Repository, cmp.Or(w.Upstream, w.Base)), w.commitOf(ctx, w.Repository, "HEAD"))
}

// startNotes warns where the branch does not start where the caller may expect.
func (w *Worktree) startNotes(ctx context.Context, base string) []string {
	switch {
	case w.Upstream != "":
		return []string{fmt.Sprintf("the branch %s starts at %s, and tracks it", w.Branch, shortName(w.Upstream))}
	case w.Start == "" && base != "":
		return []string{fmt.Sprintf("the branch %s existed, so it was not moved to %s; its changes are compared with that", w.Branch, base)}
	case w.Start == "" || base != "":
		return nil
	}
	if dirty, _ := w.status(ctx, w.Repository); len(dirty) > 0 {
		return []string{"the worktree lacks what is not committed in the main checkout: " + summary(paths(dirty))}
	}
	return nil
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
