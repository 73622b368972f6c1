package checkpoint

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/store/textfile"
)

func readSmall(path string) string { return textfile.ReadStart(path, 1<<20) }

// gitFolders returns git's folder for the checkout at dir, and the one that it
// shares with its other worktrees. Both are "" if dir is not the top of a checkout.
func gitFolders(dir string) (own, common string) {
	from := func(base, path string) string {
		if path = strings.TrimRight(path, "\r\n"); filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(base, path)
	}
	own = filepath.Join(dir, ".git")
	if info, err := os.Stat(own); err != nil {
		return "", ""
	} else if info.IsDir() {
		// Codex's sandbox puts an empty .git in each folder that it may write, /tmp too.
		if _, err := os.Lstat(filepath.Join(own, "HEAD")); err != nil {
			return "", ""
		}
		return own, own
	}
	target, points := strings.CutPrefix(readSmall(own), "gitdir: ")
	if !points {
		return "", ""
	}
	own = from(dir, target)
	return own, from(own, readSmall(filepath.Join(own, "commondir")))
}

func isLinkedWorktree(dir string) bool {
	own, common := gitFolders(dir)
	return own != common
}

// checkoutOf returns the top of the checkout that dir is in, or "".
func checkoutOf(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if own, _ := gitFolders(dir); own != "" {
			return dir
		}
	}
	return ""
}

// askGit runs a query that takes no lock and starts no program of the repository's choosing.
func askGit(ctx context.Context, dir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	git := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"}, args...)...)
	git.Dir = dir
	git.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	git.Env = append(git.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	out, err := git.Output()
	if errors.Is(err, unix.ECHILD) { // The runner's loop that reaps a command's children got git first.
		err = nil
	}
	return string(out), err
}

// forcedFiles are those that a repository tracks although they are ignored.
type forcedFiles struct {
	// index is the stamp of git's index when they were listed.
	index stamp
	// paths are from the project's root, and each ends in a NUL.
	paths string
}

// listForced lists a repository's forced files. It returns known, without running git, if git's
// index has not changed since.
func listForced(ctx context.Context, root string, repository Path, known forcedFiles) forcedFiles {
	dir := filepath.Join(root, string(repository))
	own, _ := gitFolders(checkoutOf(dir))
	var stat unix.Stat_t
	if own == "" || unix.Stat(filepath.Join(own, "index"), &stat) != nil || stampOf(&stat) == known.index {
		return known
	}
	args := []string{"ls-files", "-z", "--cached", "--ignored", "--exclude-standard"}
	for pattern := range strings.FieldsSeq(generated) {
		args = append(args, "--exclude="+pattern)
	}
	out, err := askGit(ctx, dir, args...)
	if err != nil {
		return known
	}
	var paths strings.Builder
	for path := range strings.SplitSeq(out, "\x00") {
		if path != "" {
			paths.WriteString(string(repository.join(path)) + "\x00")
		}
	}
	return forcedFiles{stampOf(&stat), paths.String()}
}
