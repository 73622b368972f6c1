package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// gitLimit allows for the checkout of a large repository.
const gitLimit = 5 * time.Minute

type environKey struct{}

// WithEnviron makes git run in this environment instead of the process's own.
// Hooks and filters such as git-lfs need the person's PATH.
func WithEnviron(ctx context.Context, environ []string) context.Context {
	return context.WithValue(ctx, environKey{}, environ)
}

// invocation is how git is run, apart from its arguments.
type invocation struct {
	dir, stdin string
	env        []string
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	return invocation{dir: dir}.run(ctx, args...)
}

// run returns git's output without the final newline, also beside an error.
func (in invocation) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	environ, given := ctx.Value(environKey{}).([]string)
	if !given {
		environ = os.Environ()
	}
	// A file-system monitor would be started for each worktree, and outlive it.
	call := exec.CommandContext(ctx, "git", append([]string{"-C", in.dir, "-c", "core.fsmonitor=false"}, args...)...)
	call.Env = slices.Concat(slices.DeleteFunc(slices.Clone(environ), namesRepository), []string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"}, in.env)
	// Without a terminal, ssh and hooks cannot ask questions on the client's screen.
	call.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var stdout, stderr bytes.Buffer
	call.Stdin, call.Stdout, call.Stderr, call.WaitDelay = strings.NewReader(in.stdin), &stdout, &stderr, time.Second
	err := call.Run()
	output := strings.TrimSuffix(stdout.String(), "\n")
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return output, nil
	}
	if said := strings.TrimSpace(stderr.String()); said != "" {
		return output, fmt.Errorf("git %s: %.300s", args[0], said[strings.LastIndexByte(said, '\n')+1:])
	}
	return output, fmt.Errorf("git %s: %w", args[0], err)
}

// namesRepository matches the variables by which a git hook that started the
// server would point git at its own repository.
func namesRepository(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
}

// list runs a git command that was given -z, and splits its output.
func list(ctx context.Context, dir string, args ...string) ([]string, error) {
	output, err := git(ctx, dir, args...)
	return splitNUL(output), err
}

func splitNUL(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// commitOf returns the commit that a revision names, or "".
func commitOf(ctx context.Context, dir, revision string) string {
	if revision == "" || strings.HasPrefix(revision, "-") || strings.HasPrefix(revision, "^") {
		return ""
	}
	commit, err := git(ctx, dir, "rev-parse", "--verify", "--quiet", revision+"^{commit}")
	if err != nil {
		return ""
	}
	return commit
}

// status returns the entries of `git status`, such as " M main.go" and "?? new/".
func status(ctx context.Context, dir string, flags ...string) ([]string, error) {
	return list(ctx, dir, append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none"}, flags...)...)
}

// paths drops the two status letters from each entry.
func paths(entries []string) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry[min(3, len(entry)):]
	}
	return names
}

// atMost keeps the first names, and counts the rest in a last entry.
func atMost(limit int, names []string) []string {
	if len(names) <= limit {
		return names
	}
	return append(names[:limit:limit], fmt.Sprintf("and %d more", len(names)-limit))
}

// summary names the first few files, for a message.
func summary(names []string) string {
	return fmt.Sprintf("%.500s", strings.Join(atMost(6, names), ", "))
}
