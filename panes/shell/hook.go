package shell

import (
	_ "embed" // the hooks
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

var (
	//go:embed hook.zsh
	zshHook string
	//go:embed session.bash
	bashSession string
	//go:embed session.sh
	shSession string
)

// hook says how a shell comes to read the hook's file. The zero value is no hook.
type hook struct {
	// variable names the file that the shell reads by itself, and value is ours.
	variable, value string
	// before is code for the start of the shell's script, and after for the end of an evaluated command.
	before, after string
	// startsInC asks for LC_ALL=C, which the hook removes before anything else.
	startsInC bool
}

func (l *Launch) writeHook() (hook, error) {
	definitions := string(l.Startup.Definitions)
	if foreign := l.Startup.Foreign; foreign != nil {
		if err := l.write("foreign", foreign.calleeCode()); err != nil {
			return hook{}, err
		}
		definitions += foreign.callerCode(l.Shell.Dialect(), l.Scratch)
	}
	if definitions != "" {
		if err := l.write("definitions", definitions); err != nil {
			return hook{}, err
		}
	}
	session := ""
	if l.Session != nil {
		session = SessionScript(*l.Session, l.Shell.Dialect(), l.Overridden)
		// The dumps are made here, or they would get the command's umask.
		if err := errors.Join(l.write("session", session), l.write("before", ""), l.write("after", "")); err != nil {
			return hook{}, err
		}
	}
	var h hook
	file, code := "hook", ""
	switch l.Shell.Dialect() {
	case "zsh":
		h, file, code = hook{variable: "ZDOTDIR", value: l.Scratch}, ".zshenv", l.zshHook(definitions+session)
	case "bash":
		h, code = l.bashHook(definitions != "")
	default:
		h, code = hook{before: ". " + Quote(l.path(file)) + ";"}, l.shHook()
	}
	if err := errors.Join(l.write("end", ""), l.write(file, l.restore(h.variable)+code)); err != nil {
		return hook{}, err
	}
	return h, nil
}

// restore returns the code that gives the hook's variable its original value again.
func (l *Launch) restore(name string) string {
	if name == "" {
		return ""
	}
	for _, entry := range slices.Backward(l.Env) {
		if old, found := strings.CutPrefix(entry, name+"="); found {
			return "export " + name + "=" + Quote(old) + "\n"
		}
	}
	return "unset " + name + "\n"
}

func (l *Launch) zshHook(loaded string) string {
	flag := map[bool]string{true: "1"}
	// A shell that outlives a Ctrl-C would go on waiting in read, and would run a
	// command with the part of a substitution that it has got.
	stops := slices.ContainsFunc([]string{"$(", "`", "read ", "select ", "vared "}, func(sign string) bool {
		return strings.Contains(l.Command, sign) || strings.Contains(loaded, sign) && !l.Startup.Lone
	})
	return "__cuemux_dir=" + Quote(l.Scratch) + " __cuemux_session=" + flag[l.Session != nil] + " __cuemux_outlives=" + flag[!stops] + "\n" + zshHook
}

// bashHook leaves no variable or function of ours for a command outside a session to see.
func (l *Launch) bashHook(hasDefinitions bool) (hook, string) {
	// Both the command's last line and the EXIT trap append a report, and the first one counts.
	// Both are needed: eval hides the pipeline's statuses from the trap, while exit and set -e
	// never reach the last line. Under a limit on file sizes, only the report may be lost.
	report := `__cuemux_end=("$?" "${PIPESTATUS[@]}"); builtin trap '' XFSZ; builtin printf '%s\0' "${PWD-}" "${__cuemux_end[@]:1}" '' >>` + Quote(l.path("end")) + ` || :`
	const resume = `__cuemux_return() { return "$1"; }; __cuemux_return "$__cuemux_end" && :`
	h := hook{
		variable: "BASH_ENV", value: strings.NewReplacer(`\`, `\\`, "$", `\$`, "`", "\\`").Replace(l.path("hook")), // bash expands it
		after: "\n{ " + report + "; " + resume + "; } 2>/dev/null",
	}
	// Without LC_ALL, bash lists its variables as it starts, which takes quadratic time. A session
	// changes them at once, so that list would be thrown away.
	h.startsInC = l.Session != nil && !slices.ContainsFunc(l.Env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "LC_ALL" || changesStart(name)
	})
	code := `if [[ -r ${BASH_ENV-} ]]; then . "$BASH_ENV"; fi` + "\n"
	if h.startsInC {
		code = "unset LC_ALL\n" + code
	}
	if hasDefinitions {
		code += ". " + Quote(l.path("definitions")) + " 2>/dev/null\n"
	}
	switch {
	case l.Session != nil:
		onExit := "{ " + report + "; (__cuemux_dump) >|" + Quote(l.path("after")) + " || :; " + resume + "; } 2>/dev/null"
		code += "__cuemux_dir=" + Quote(l.Scratch) + " __cuemux_on_exit=" + Quote(onExit) + "\n"
		code += "__cuemux_inherited=" + Quote(l.inheritedNames()) + "\n" + bashSession + `builtin trap "$__cuemux_on_exit" EXIT`
	case !strings.Contains(l.Command, "trap"): // which would replace ours, or print it
		code = "trap " + Quote("{ "+report+"; } 2>/dev/null") + " EXIT\n" + code
	}
	return h, code + "\n"
}

func (l *Launch) inheritedNames() string {
	var names strings.Builder
	for _, entry := range l.Env {
		name, _, _ := strings.Cut(entry, "=")
		// Unsetting one of these makes bash list all its variables, which is slow.
		ofLocale := name == "LANG" || name == "TZ" || strings.HasPrefix(name, "LC_")
		if isName(name) && !isShellsOwn(name) && !ofLocale {
			names.WriteString(name + " ")
		}
	}
	return names.String()
}

func (l *Launch) shHook() string {
	code, onExit := "", `printf '%s\0' "$PWD" '' >>`+Quote(l.path("end"))
	if l.Session != nil {
		code = "__cuemux_dir=" + Quote(l.Scratch) + "\n" + shSession
		onExit += "; __cuemux_dump >|" + Quote(l.path("after"))
	}
	return code + "trap " + Quote("{ "+onExit+" || :; } 2>/dev/null") + " EXIT\n"
}

// End is what a shell's hook reported when the shell ended.
type End struct {
	// Dir is its last folder, or "" if it reported none, as after exec.
	Dir string
	// Pipestatus holds the statuses of the last pipeline's stages, if one failed.
	Pipestatus []int
}

// End reads the hook's report: the folder, each stage's status and an empty word, each ended by NUL.
func (l *Launch) End(exitCode int) (end End) {
	if !l.wrote {
		return end
	}
	reports, _ := os.ReadFile(l.path("end"))
	first, _, whole := strings.Cut(string(reports), "\x00\x00")
	words := strings.Split(first, "\x00")
	if whole && filepath.IsAbs(words[0]) {
		end.Dir = words[0]
	}
	var stages []int
	lastFailure := 0
	for _, word := range words[1:] {
		status, _ := strconv.Atoi(word)
		if stages = append(stages, status); status != 0 {
			lastFailure = status
		}
	}
	// After `exit` the shell still reports the pipeline before it, which then does not fit the exit code.
	if len(stages) > 1 && lastFailure != 0 && (exitCode == lastFailure || exitCode == stages[len(stages)-1]) {
		end.Pipestatus = stages
	}
	return end
}
