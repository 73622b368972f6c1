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

// Git runs git. Its zero value does so in the process's own environment.
type Git struct {
	// Environ, if set, is git's environment. Hooks and filters such as git-lfs need the person's
	// PATH.
	Environ []string
}

// invocation is how git is run, apart from its arguments.
type invocation struct {
	Git
	dir, stdin string
	env        []string
}

func (g Git) git(ctx context.Context, dir string, args ...string) (string, error) {
	return invocation{Git: g, dir: dir}.run(ctx, args...)
}

// run returns git's output without the final newline, also beside an error.
func (in invocation) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	environ := in.Environ
	if environ == nil {
		environ = os.Environ()
	}
	// A file-system monitor would be started for each worktree, and outlive it.
	call := exec.CommandContext(ctx, "git", append([]string{"-C", in.dir, "-c", "core.fsmonitor=false"}, args...)...)
	call.Env = slices.Concat(slices.DeleteFunc(slices.Clone(environ), namesRepository), []string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"}, in.env)
	// Without a terminal, ssh and hooks cannot ask questions on the client's screen.
	call.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// On this signal git removes its lock files, and its hooks end with it.
	call.Cancel = func() error { return syscall.Kill(-call.Process.Pid, syscall.SIGTERM) }
	var stdout, stderr bytes.Buffer
	call.Stdin, call.Stdout, call.Stderr, call.WaitDelay = strings.NewReader(in.stdin), &stdout, &stderr, time.Second
	err := call.Run()
	output := strings.TrimSuffix(stdout.String(), "\n")
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return output, nil
	}
	if said := strings.TrimSpace(stderr.String()); said != "" {
		return output, fmt.Errorf("git %s: %s", args[0], complaint(said))
	}
	return output, fmt.Errorf("git %s: %w", args[0], err)
}

// complaint shortens git's standard error. It keeps both ends, since the cause comes
// first ("No space left on device") and its consequence last ("could not reset").
func complaint(said string) string {
	const fromEachEnd = 3
	lines := slices.DeleteFunc(strings.FieldsFunc(said, func(r rune) bool { return r == '\n' || r == '\r' }), func(line string) bool {
		return strings.HasPrefix(line, "hint:") || strings.HasPrefix(line, "Preparing worktree") || strings.HasPrefix(line, "Updating files:")
	})
	if len(lines) > 2*fromEachEnd {
		lines = slices.Concat(lines[:fromEachEnd], []string{"…"}, lines[len(lines)-fromEachEnd:])
	}
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%.300s", strings.TrimSpace(line))
	}
	return strings.Join(lines, "; ")
}

// namesRepository matches the variables by which a git hook that started the
// server would point git at its own repository.
func namesRepository(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
}

// list runs a git command that was given -z, and splits its output.
func (g Git) list(ctx context.Context, dir string, args ...string) ([]string, error) {
	output, err := g.git(ctx, dir, args...)
	return splitNUL(output), err
}

func splitNUL(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// commitOf returns the commit that a revision names, or "".
func (g Git) commitOf(ctx context.Context, dir, revision string) string {
	if revision == "" || strings.HasPrefix(revision, "-") || strings.HasPrefix(revision, "^") {
		return ""
	}
	commit, err := g.git(ctx, dir, "rev-parse", "--verify", "--quiet", revision+"^{commit}")
	if err != nil {
		return ""
	}
	return commit
}

// status returns the entries of `git status`, such as " M main.go" and "?? new/".
func (g Git) status(ctx context.Context, dir string, flags ...string) ([]string, error) {
	return g.list(ctx, dir, append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none"}, flags...)...)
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
