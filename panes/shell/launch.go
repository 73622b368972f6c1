package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cuemux/store"
)

// maxArgument stays under Linux's limit for one argument or variable, 128 KB.
const maxArgument = 120 << 10

// Startup says how a shell differs from a bare one.
type Startup struct {
	// Lone means that the command is a single program, which a shell without a hook execs.
	// SeesEval means that running it through eval would change its output.
	Lone     bool `json:"lone,omitempty"`
	SeesEval bool `json:"sees_eval,omitempty"`
	// Bare means that the command has no pipeline, and keeps its folder.
	Bare bool `json:"bare,omitempty"`
	// Verbatim means `SHELL -c COMMAND` and nothing else, whatever the other fields say.
	Verbatim bool `json:"verbatim,omitempty"`
	// Globstar makes ** recursive in a bash that has that option.
	Globstar bool `json:"globstar,omitempty"`
	// LikeBash gives zsh the options that bring it nearest to bash.
	LikeBash bool `json:"like_bash,omitempty"`
	// Definitions is code that zsh or bash runs before the session and the command.
	Definitions []byte `json:"definitions,omitempty"`
	// Foreign holds the functions and aliases that run in the other shell.
	Foreign *Foreign `json:"foreign,omitempty"`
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

	started time.Time
	wrote   bool
	// evaluated is the text that goes to eval in a variable, if any. hooked says that a variable names a hook.
	evaluated string
	hooked    bool
}

// textVariable carries the command to eval. Its name shows in the shell's arguments, so it is one
// that no `pgrep -f` would look for.
const textVariable = "__0"

const (
	// evaluate keeps the command on line 1, where error messages count from.
	evaluate = `eval "unset ` + textVariable + `;$` + textVariable + `"`
	// likeBash leaves out the options that would keep zsh from reading its own globs.
	likeBash = `\builtin setopt sh_word_split glob_subst ksh_arrays ksh_glob bash_rematch bsd_echo posix_builtins no_nomatch no_bad_pattern no_equals no_multios;`
)

// HidesCommand reports whether a process's arguments are those of a shell that a [Launch] started
// with its command left out of them.
func HidesCommand(args []string) bool {
	at := slices.Index(args, "-c")
	return at > 0 && (at+1 == len(args) || args[at+1] == "" || strings.HasSuffix(args[at+1], evaluate))
}

// Prepare writes what the shell needs, and returns its arguments and environment.
//
// zsh gets the command after -c, and erases its own arguments once it has parsed
// them. bash and sh cannot, so they get it in a variable, for eval; but not if the
// program replaces the shell anyway, or if eval would show.
func (l *Launch) Prepare() (argv, env []string, err error) {
	l.started = time.Now()
	if l.Startup.Verbatim {
		return append([]string{string(l.Shell)}, l.Shell.Args(l.Command)...), l.Env, nil
	}
	name, dialect := filepath.Base(string(l.Shell)), l.Shell.Dialect()
	var h hook
	if l.Session != nil || !l.Startup.Bare || len(l.Startup.Definitions) > 0 || l.Startup.Foreign != nil {
		// Without its hook a pipeline still runs, as it must on a full disk.
		if h, err = l.writeHook(); err != nil && l.Session != nil {
			return nil, nil, fmt.Errorf("the session cannot be loaded (%w); run the command without one", err)
		}
	}
	env, script := l.Env, l.Command
	if l.hooked = h.variable != ""; l.hooked {
		env = withVariable(env, h.variable, h.value)
	}
	if h.startsInC {
		env = withVariable(env, "LC_ALL", "C")
	}
	if l.Startup.LikeBash {
		h.before += likeBash
	}
	asArgument := dialect == "zsh" || l.Startup.SeesEval || l.Startup.Lone && !l.wrote
	if !l.Startup.SeesEval {
		script += h.after
	}
	switch {
	case len(script) > maxArgument:
		if err := l.write("command", script); err != nil {
			return nil, nil, err
		}
		script = textVariable + `=$(command -p cat ` + Quote(l.path("command")) + `);` + evaluate
	case !asArgument:
		l.evaluated = script
		env, script = withVariable(env, textVariable, script), evaluate
	case dialect == "zsh":
		script = `\builtin jobs -Z ` + Quote(name) + `$'\0-c';` + l.Command
	default:
		script = l.Command
	}
	return l.argv(h.before + script), env, nil
}

func (l *Launch) argv(script string) []string {
	argv := append([]string{filepath.Base(string(l.Shell))}, l.Shell.Args(script)...)
	if l.Startup.Globstar {
		argv = slices.Insert(argv, slices.Index(argv, "-c"), "-O", "globstar")
	}
	return argv
}

func withVariable(env []string, name, value string) []string {
	others := slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	return append(others, name+"="+value)
}

func (l *Launch) path(name string) string { return l.Scratch + "/" + name }

func (l *Launch) write(name, content string) error {
	l.wrote = true
	return store.WriteFile(l.path(name), []byte(content))
}

// Clean removes the launch's files, which may hold the environment. Children
// that the shell has left may still call the other shell's functions, so those
// stay until it is called with alone.
func (l *Launch) Clean(alone bool) {
	if l.wrote && (alone || l.Startup.Foreign == nil) {
		_ = os.RemoveAll(l.Scratch)
		l.wrote = false
	}
}
