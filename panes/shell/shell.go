// Package shell starts a command as `zsh -c` would, and learns how it ended.
//
// The command always reaches a real `SHELL -c` unchanged, since eval and source
// change error texts and lose the pipeline's statuses. Only a command with a
// pipeline, a session or the person's functions gets a hook, through the file that the
// shell reads anyway (hook.zsh, hook.bash); plain sh has none, and gets a prefix.
package shell

import (
	_ "embed" // the hooks
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cuemux/store"
)

var (
	//go:embed hook.zsh
	zshHook string
	//go:embed hook.bash
	bashHook string
	//go:embed hook.sh
	shHook string
)

// maxArgument stays under Linux's limit for one argument, 128 KB.
const maxArgument = 120 << 10

// Shell is the path of a shell.
type Shell string

// Find returns the chosen shell or, with none chosen, zsh, else bash, else sh.
func Find(chosen string) (Shell, error) {
	candidates := []string{"zsh", "bash", "sh", "/bin/sh"}
	if chosen != "" {
		candidates = []string{chosen}
	}
	for _, name := range candidates {
		if path, err := exec.LookPath(name); err == nil {
			path, err = filepath.Abs(path)
			return Shell(path), err
		}
	}
	if chosen != "" {
		return "", fmt.Errorf("CUEMUX_SHELL is %q, which is no program; correct or unset it", chosen)
	}
	return "", errors.New("there is no zsh, bash or sh on PATH; install one")
}

// Dialect returns "zsh", "bash" or, for any other shell, "sh".
func (s Shell) Dialect() string {
	for _, dialect := range []string{"zsh", "bash"} {
		if strings.HasPrefix(filepath.Base(string(s)), dialect) {
			return dialect
		}
	}
	return "sh"
}

// Args returns the arguments with which the shell runs a command.
func (s Shell) Args(command string) []string {
	args := []string{"-c"}
	if s.Dialect() == "bash" {
		// With sshd's variables set, bash would read .bashrc and skip BASH_ENV.
		args = []string{"--norc", "-c"}
	}
	if strings.HasPrefix(command, "-") || strings.HasPrefix(command, "+") {
		args = append(args, "--")
	}
	return append(args, command)
}

// Startup says how a shell differs from a bare one.
type Startup struct {
	// LiteralWords makes zsh leave =word and a glob with no match as they are.
	LiteralWords bool `json:"literal_words,omitempty"`
	// Definitions is code that zsh or bash runs before the session and the command.
	Definitions []byte `json:"definitions,omitempty"`
}

// Launch is one start of a shell.
type Launch struct {
	Shell   Shell
	Command string
	Env     []string
	Startup Startup
	// Session is nil for a command outside any. Of its variables, those named in
	// Overridden are not loaded.
	Session    *store.Session
	Overridden []string
	// Scratch is a private folder for the hook and its reports.
	Scratch string

	wrote bool
}

// Prepare writes what the shell needs, and returns its arguments and environment.
func (l *Launch) Prepare() (argv, env []string, err error) {
	dialect, command := l.Shell.Dialect(), l.Command
	if len(command) > maxArgument {
		if err := l.write("command", command); err != nil {
			return nil, nil, err
		}
		command = `eval "$(<` + Quote(l.path("command")) + `)"`
		if dialect == "sh" {
			command = `eval "$(cat ` + Quote(l.path("command")) + `)"`
		}
	}
	env = l.Env
	hasPipeline := dialect != "sh" && strings.Contains(strings.ReplaceAll(l.Command, "||", ""), "|")
	if l.Session != nil || hasPipeline || len(l.Startup.Definitions) > 0 {
		// Without its hook a pipeline still runs, as it must on a full disk.
		if hookedCommand, hookedEnv, err := l.hook(command); err == nil {
			command, env = hookedCommand, hookedEnv
		} else if l.Session != nil {
			return nil, nil, fmt.Errorf("the session cannot be loaded (%w); run the command without one", err)
		}
	}
	argv = append([]string{filepath.Base(string(l.Shell))}, l.Shell.Args(command)...)
	if l.Startup.LiteralWords && dialect == "zsh" {
		argv = slices.Insert(argv, 1, "+o", "nomatch", "+o", "equals")
	}
	return argv, env, nil
}

func (l *Launch) hook(command string) (string, []string, error) {
	header := "__cuemux_dir=" + Quote(l.Scratch) + "\n__cuemux_session=\n"
	if len(l.Startup.Definitions) > 0 {
		if err := l.write("definitions", string(l.Startup.Definitions)); err != nil {
			return "", nil, err
		}
	}
	if l.Session != nil {
		header += "__cuemux_session=1\n"
		// The dumps are made here, or they would get the command's umask.
		if err := errors.Join(l.write("session", l.sessionScript()), l.write("before", ""), l.write("after", "")); err != nil {
			return "", nil, err
		}
	}
	switch l.Shell.Dialect() {
	case "zsh":
		restore, env := borrow(l.Env, "ZDOTDIR", l.Scratch)
		return command, env, l.write(".zshenv", restore+header+zshHook)
	case "bash":
		restore, env := borrow(l.Env, "BASH_ENV", l.path("hook"))
		return command, env, l.write("hook", restore+header+bashHook)
	}
	return ". " + Quote(l.path("hook")) + "; " + command, l.Env, l.write("hook", header+shHook)
}

// borrow sets a variable, and returns the code that gives it back.
func borrow(env []string, name, value string) (restore string, borrowed []string) {
	restore = "unset " + name + "\n"
	for _, entry := range env {
		if old, found := strings.CutPrefix(entry, name+"="); found {
			restore = "export " + name + "=" + Quote(old) + "\n"
		} else {
			borrowed = append(borrowed, entry)
		}
	}
	return restore, append(borrowed, name+"="+value)
}

// Quote makes text one word of any POSIX shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Word is Quote for people to read: it leaves a plain word as it is.
func Word(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@%="
	if text != "" && text[0] != '=' && strings.Trim(text, plain) == "" {
		return text
	}
	return Quote(text)
}

func (l *Launch) path(name string) string { return l.Scratch + "/" + name }

func (l *Launch) write(name, content string) error {
	l.wrote = true
	return store.WriteFile(l.path(name), []byte(content))
}

// Pipestatus returns the statuses of the last pipeline's stages, if one failed.
// After `exit` the shell still reports the pipeline before it, which then does
// not fit the exit code.
func (l *Launch) Pipestatus(exitCode int) []int {
	if !l.wrote {
		return nil
	}
	report, _ := os.ReadFile(l.path("stages"))
	var stages []int
	lastFailure := 0
	for word := range strings.FieldsSeq(string(report)) {
		status, _ := strconv.Atoi(word)
		if stages = append(stages, status); status != 0 {
			lastFailure = status
		}
	}
	if lastFailure == 0 || exitCode != lastFailure && exitCode != stages[len(stages)-1] {
		return nil
	}
	return stages
}

// Clean removes the launch's files, which may hold the environment.
func (l *Launch) Clean() {
	if l.wrote {
		_ = os.RemoveAll(l.Scratch)
	}
}
