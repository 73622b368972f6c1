package checkpoint

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// readSmall returns the start of a regular file, or "". It never waits, as it would for a pipe.
func readSmall(path string) string {
	f, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(f, 1<<20))
	return string(data)
}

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

// RootFor returns the folder to cover for a command that runs in dir. That is the
// project, unless dir is in a worktree of its own or in a checkout elsewhere. Git
// works on the whole checkout, also where the project is only a part of one.
func RootFor(project, dir string, runsGit bool) string {
	project, dir = realPath(project), realPath(dir)
	if whole := checkoutOf(project); runsGit && whole != "" && !holdsHome(whole) {
		project = whole
	}
	if !Path(dir).within(Path(project)) {
		if checkout := checkoutOf(dir); checkout != "" && !holdsHome(checkout) {
			return checkout
		}
		return project
	}
	for ; dir != project; dir = filepath.Dir(dir) {
		if own, common := gitFolders(dir); own != common || own != "" && holdsHome(project) {
			return dir
		}
	}
	return project
}

// realPath resolves the links in as much of an absolute path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

func holdsHome(dir string) bool {
	home, err := os.UserHomeDir()
	return dir == "/" || err == nil && Path(realPath(home)).within(Path(dir))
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
	if errors.Is(err, unix.ECHILD) { // a runner that waits for a command's children has reaped git too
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

// listForced asks git only if its index has changed since it gave the known answer.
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

// branches says where a repository's branches are.
type branches struct {
	// Current is the branch that is checked out, or "HEAD" if none is.
	Current string            `json:"current,omitempty"`
	At      map[string]string `json:"at,omitempty"`
}

// readBranches reads git's files, since starting git would cost more than most commands.
func readBranches(ctx context.Context, dir string) branches {
	const heads = "refs/heads/"
	own, common := gitFolders(checkoutOf(dir))
	if own == "" {
		return branches{}
	}
	found := branches{Current: "HEAD", At: map[string]string{}}
	head := strings.TrimSpace(readSmall(filepath.Join(own, "HEAD")))
	readPacked := func(lines io.Reader) {
		for scanner := bufio.NewScanner(lines); scanner.Scan(); {
			commit, ref, _ := strings.Cut(scanner.Text(), " ")
			if name, isBranch := strings.CutPrefix(ref, heads); isBranch {
				found.At[name] = commit
			}
		}
	}
	if head == "ref: "+heads+".invalid" { // the refs are in a reftable
		listed, _ := askGit(ctx, dir, "for-each-ref", "--format=%(objectname) %(refname)", heads)
		readPacked(strings.NewReader(listed))
		head, _ = askGit(ctx, dir, "symbolic-ref", "HEAD")
		found.Current = strings.TrimPrefix(strings.TrimSpace(head), heads)
		return found
	}
	readPacked(strings.NewReader(readSmall(filepath.Join(common, "packed-refs"))))
	loose := filepath.Join(common, heads)
	_ = filepath.WalkDir(loose, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(path, ".lock") {
			found.At[path[len(loose)+1:]] = strings.TrimSpace(readSmall(path))
		}
		return nil
	})
	if name, onBranch := strings.CutPrefix(head, "ref: "+heads); onBranch {
		found.Current = name
	} else {
		found.At["HEAD"] = head
	}
	for name, commit := range found.At {
		if len(commit) < 40 || strings.Trim(commit, "0123456789abcdef") != "" {
			delete(found.At, name)
		}
	}
	return found
}

// Move is a branch that a command moved, or deleted if To is empty.
type Move struct {
	Branch string `json:"branch"`
	From   string `json:"from"`
	To     string `json:"to,omitempty"`
}

// movesSince leaves out branches that are neither checked out nor among a
// command's words, since other worktrees move those at any time.
func (now branches) movesSince(before branches, words []string) (moves []Move) {
	if now.Current == "" {
		return nil
	}
	for name, from := range before.At {
		concerned := name == now.Current || name != "HEAD" && (name == before.Current || slices.Contains(words, name))
		if concerned && now.At[name] != from {
			moves = append(moves, Move{name, from, now.At[name]})
		}
	}
	slices.SortFunc(moves, func(a, b Move) int { return strings.Compare(a.Branch, b.Branch) })
	return moves
}
