package conductor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// workersFolder holds the worktrees, inside the repository: an agent that
// trusts the repository then trusts them too.
const workersFolder = ".cuemux"

// gitLimit allows for the checkout of a large repository.
const gitLimit = 5 * time.Minute

// worktree is a git worktree that Spawn made.
type worktree struct {
	Repository string `json:"repository"`
	Path       string `json:"path"`
	Branch     string `json:"branch"`
	// Base is the commit at which Spawn made the branch, or "" if it was there before.
	Base string `json:"base"`
}

// addWorktree checks out the branch beside the repository that holds dir, and
// returns the same place in the new worktree.
func addWorktree(ctx context.Context, dir, branch string) (w *worktree, start string, err error) {
	place, err := git(ctx, dir, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return nil, "", fmt.Errorf("worktree needs cwd to be in a git repository: %w", err)
	}
	if _, err := git(ctx, dir, "check-ref-format", "refs/heads/"+branch); err != nil || strings.HasPrefix(branch, "-") {
		return nil, "", fmt.Errorf("worktree %.80q is not a valid branch name; give one such as fix-login", branch)
	}
	top, below, _ := strings.Cut(place, "\n")
	folder := filepath.Join(top, workersFolder)
	w = &worktree{Repository: top, Branch: branch}
	w.Path = unused(filepath.Join(folder, strings.ReplaceAll(branch, "/", "-")), func(path string) bool {
		_, err := os.Lstat(path)
		return err == nil
	})
	add := []string{"worktree", "add", w.Path, branch}
	if _, err := git(ctx, top, "rev-parse", "--verify", "refs/heads/"+branch); err != nil {
		if w.Base, err = git(ctx, top, "rev-parse", "--verify", "HEAD"); err != nil {
			return nil, "", fmt.Errorf("the repository %s has no commit to branch from; make one first", top)
		}
		add = []string{"worktree", "add", "-b", branch, w.Path, w.Base}
	}
	if err = os.Mkdir(folder, 0o755); err == nil {
		err = os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o644)
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return nil, "", err
	}
	if _, err := git(ctx, top, add...); err != nil {
		w.tidy()
		return nil, "", fmt.Errorf("%w; choose another branch, or give an existing worktree as cwd", err)
	}
	start = filepath.Join(w.Path, below)
	if _, err := os.Stat(start); err != nil { // the branch does not have that folder
		start = w.Path
	}
	return w, start, nil
}

// remove removes the worktree unless it holds anything that exists nowhere
// else, and says what it did. Ignored files count: .env is one.
func (w *worktree) remove(ctx context.Context) string {
	kept := func(why string) string { return fmt.Sprintf("the worktree %s was kept: %s", w.Path, why) }
	changes, err := git(ctx, w.Path, "status", "--porcelain", "--ignored", "--untracked-files=normal", "--ignore-submodules=none")
	if err != nil {
		return kept(err.Error())
	}
	if changes != "" {
		return kept(fmt.Sprintf("it has files that are not committed (%.200s)", strings.Join(strings.Fields(changes), " ")))
	}
	// Status is blind to the edits of files that are marked assume-unchanged or skip-worktree.
	flags, err := git(ctx, w.Path, "ls-files", "-v")
	if err != nil || slices.ContainsFunc(strings.Split(flags, "\n"), func(line string) bool { return line != "" && line[0] != 'H' }) {
		return kept("git does not track changes to some of its files")
	}
	if loose, err := git(ctx, w.Path, "rev-list", "-1", "HEAD", "--not", "--branches", "--tags", "--remotes"); err != nil || loose != "" {
		return kept("it has commits that are on no branch")
	}
	if _, err := git(ctx, w.Repository, "worktree", "remove", w.Path); err != nil {
		return kept(err.Error())
	}
	w.tidy()
	if tip, _ := git(ctx, w.Repository, "rev-parse", "--verify", "refs/heads/"+w.Branch); w.Base != "" && tip == w.Base {
		// Without -D, git deletes only a branch that is merged.
		if _, err := git(ctx, w.Repository, "branch", "-d", w.Branch); err == nil {
			return fmt.Sprintf("the worktree and the branch %s had no work, and were removed", w.Branch)
		}
	}
	return fmt.Sprintf("the worktree was removed; the branch %s stays, with its commits", w.Branch)
}

// tidy removes the folder of worktrees after the last one.
func (w *worktree) tidy() {
	folder := filepath.Dir(w.Path)
	if entries, _ := os.ReadDir(folder); len(entries) == 1 && entries[0].Name() == ".gitignore" {
		_ = os.Remove(filepath.Join(folder, ".gitignore"))
		_ = os.Remove(folder)
	}
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	call := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
	// A hook that started the server would point git at its own repository.
	call.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	var stdout, stderr bytes.Buffer
	call.Stdout, call.Stderr, call.WaitDelay = &stdout, &stderr, time.Second
	if err := call.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		if said := strings.Split(strings.TrimSpace(stderr.String()), "\n"); said[0] != "" {
			err = errors.New(said[len(said)-1])
		}
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}
