// Package gitcheck wraps git on a confined command's PATH. When git cannot write a protected file
// it carries on, often with exit 0, and leaves a checkout or a stash half done. So a call that
// would change such a file is refused here before git does anything.
//
// It protects nothing: it runs inside the sandbox, which holds without it.
package gitcheck

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Refusal opens each of this package's messages.
const Refusal = "cuemux's sandbox:"

// Main runs git with these arguments, and returns an exit code.
func Main(args []string) int {
	git, err := findGit()
	if err != nil {
		fmt.Fprintln(os.Stderr, "git: command not found")
		return 127
	}
	protected := readList(os.Getenv(Variable))
	if c := parse(git, args, slices.ContainsFunc(protected, hasStamp)); c != nil && c.locate(protected) {
		restore := c.passOverHidden()
		if restore != nil {
			signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGHUP) // a task's end sends them to git too
			defer restore()
		}
		if err := c.check(); err != nil {
			fmt.Fprintf(os.Stderr, "%s `git %s` was not run, and nothing has changed: %v\n", Refusal, c.verb, err)
			return 1
		}
		if args = c.words(); movesHead[c.verb] || restore != nil {
			return c.runAndReview()
		}
	}
	err = syscall.Exec(git, append([]string{"git"}, args...), os.Environ())
	fmt.Fprintf(os.Stderr, "%s: %v\n", git, err)
	return 126
}

// findGit returns the first git on PATH that is not cuemux. It removes our folder from PATH:
// otherwise a wrapper of the person's that looks for the next git would find cuemux again.
func findGit() (string, error) {
	folders := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return filepath.Base(dir) == Folder })
	_ = os.Setenv("PATH", strings.Join(folders, ":"))
	return exec.LookPath("git")
}

// Folder is the name of the folder on PATH in which `git` is a link to cuemux.
const Folder = "cuemux-git"

// call is one command line of git.
type call struct {
	git string
	// globals are the options before the verb, and args all that follows it.
	globals []string
	verb    string
	args    []string
	// root is the worktree, gitDir git's folder for it, and common the repository's.
	root, gitDir, common string
	protected            []Path
}

// parse returns nil for a call that needs no check.
func parse(git string, args []string, hidesFiles bool) *call {
	at := 0
	for ; at < len(args) && strings.HasPrefix(args[at], "-"); at++ {
		if slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}, args[at]) {
			at++
		}
	}
	if at >= len(args) {
		return nil
	}
	c := &call{git: git, globals: args[:at:at], verb: args[at], args: args[at+1:]}
	if checks[c.verb] == nil && !slices.Contains(everyday, c.verb) {
		alias := c.output("config", "--get", "alias."+c.verb)
		if words := strings.Fields(alias); len(words) > 0 && !strings.ContainsAny(alias, `!"'\`) && !c.isBuiltIn(c.verb) {
			c.verb, c.args = words[0], append(words[1:], c.args...)
		}
	}
	compares := slices.Contains(lookers, c.verb) || slices.Contains(stagers, c.verb)
	if checks[c.verb] == nil && (!compares || !hidesFiles) || c.has("-h", "--help") {
		return nil
	}
	return c
}

// everyday are verbs that are too common to be looked up among the aliases each time.
var everyday = []string{"status", "diff", "log", "show", "add", "commit", "rev-parse", "ls-files", "branch", "grep", "fetch", "describe", "cat-file"}

// isBuiltIn matters since git ignores an alias that has the name of one of its commands.
func (c *call) isBuiltIn(verb string) bool {
	return slices.Contains(strings.Fields(c.output("--list-cmds=main")), verb)
}

// locate finds the repository, and reports whether anything in it is protected.
func (c *call) locate(protected []Path) bool {
	root, common, _ := strings.Cut(c.output("rev-parse", "--show-toplevel", "--absolute-git-dir"), "\n")
	if c.gitDir = common; filepath.Base(filepath.Dir(common)) == "worktrees" {
		common = filepath.Dir(filepath.Dir(common))
	}
	c.root, c.common = root, common
	c.protected = slices.DeleteFunc(protected, func(p Path) bool { return !within(p.Name, root) && !within(p.Name, common) })
	return common != "" && len(c.protected) > 0
}

func within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

func (c *call) words() []string { return slices.Concat(c.globals, []string{c.verb}, c.args) }

// output returns what git prints, or "" if it fails.
func (c *call) output(args ...string) string {
	git := exec.Command(c.git, append(c.globals, args...)...)
	git.Env = append(os.Environ(), "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0")
	out, err := git.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(string(out), "\n")
}

// runAndReview runs git, and then fails if git skipped a protected file that the check did not
// foresee.
func (c *call) runAndReview() int {
	before := c.commit("HEAD")
	git := exec.Command(c.git, c.words()...)
	git.Stdin, git.Stdout, git.Stderr = os.Stdin, os.Stdout, os.Stderr
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGQUIT) // the terminal sends them to git too
	if err := git.Run(); err != nil {
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
				return 128 + int(status.Signal())
			}
			return exit.ExitCode()
		}
		fmt.Fprintln(os.Stderr, err)
		return 126
	}
	if after := c.commit("HEAD"); movesHead[c.verb] && before != "" && after != before && !c.keepsWorktree() {
		stale := c.changed("HEAD")
		missed := slices.DeleteFunc(c.changed(before, "HEAD"), func(name string) bool { return !slices.Contains(stale, name) })
		if err := c.refuseFiles(missed); err != nil {
			fmt.Fprintf(os.Stderr, "%s `git %s` moved HEAD from %.10s, but its work is incomplete: %v\n", Refusal, c.verb, before, err)
			return 1
		}
	}
	return 0
}
