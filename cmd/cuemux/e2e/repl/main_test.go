// Package repl_test drives real REPLs through the built binary.
package repl_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type reply struct {
	Status, Reason, Kind, Waiting, Unsent string
	LastCommand                           *string `json:"last_command"`
	Output                                *string
	OmittedLines                          int  `json:"omitted_lines"`
	OmittedChars                          int  `json:"omitted_chars"`
	UnsentLines                           int  `json:"unsent_lines"`
	ExitCode                              *int `json:"exit_code"`
	Debugger, Exited                      bool
	IsReady                               bool `json:"is_ready"`
	text                                  string
}

// repl is a program in a pane or a task, with a server to drive it.
type repl struct {
	t      *testing.T
	box    *rig.Box
	client *rig.Client
	pane   string
}

func newBox(t *testing.T) *rig.Box {
	box := rig.New(t)
	prepare(box)
	return box
}

func prepare(box *rig.Box) {
	// A version manager's shims are slow, and need the real HOME.
	for _, name := range []string{"python3", "ipython3"} {
		if _, err := os.Stat("/usr/bin/" + name); err == nil {
			_ = os.Symlink("/usr/bin/"+name, box.Bin+"/"+name)
		}
	}
	box.Setenv("ERL_FLAGS", "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none")
	box.Write(box.Home+"/.zshrc", "")
	// Without this folder fish starts to parse every manual page.
	box.Write(box.Home+"/.local/share/fish/generated_completions/none", "")
}

// newPython is Python 3.13 or later, whose REPL indents by itself. It is asked for
// its own path, since a version manager's shim needs the real HOME.
func newPython(t *testing.T) string {
	for _, name := range []string{"../../../../.tools/python/bin/python3", "python3.15", "python3.14", "python3.13"} {
		if path, err := exec.Command(name, "-c", "import sys; print(sys.executable)").Output(); err == nil {
			return strings.TrimSpace(string(path))
		}
	}
	t.Fatal("this test needs Python 3.13 or later; `make test` installs it")
	return ""
}

// oldPython has the REPL of 3.12 and earlier, whatever its version.
const oldPython = "env PYTHON_BASIC_REPL=1 python3"

func openPane(box *rig.Box, session, command string) string {
	return box.Tmux("new-session", "-d", "-s", session, "-x", "80", "-y", "24", "-c", box.Work, "-P", "-F", "#{pane_id}", "exec "+command)
}

// inPane starts a program as a person would, and waits for its prompt.
func inPane(t *testing.T, box *rig.Box, command string) *repl {
	t.Helper()
	r := &repl{t: t, box: box, pane: openPane(box, "work", command), client: box.Serve()}
	r.ready()
	return r
}

func (r *repl) call(tool string, args rig.Args, more ...rig.Args) reply {
	r.t.Helper()
	args["pane"] = r.pane
	for _, extra := range more {
		maps.Copy(args, extra)
	}
	result := r.client.Try(tool, args)
	got := rig.Decode[reply](r.t, result.Text)
	got.text = result.Text
	if tool == "execute_command" && result.IsError != (got.Status == "error") {
		r.t.Fatalf("isError is %v with %s", result.IsError, result.Text)
	}
	return got
}

func (r *repl) screen() string {
	if !strings.HasPrefix(r.pane, "%") {
		return r.client.Try("zsh_poll", rig.Args{"task_id": r.pane, "screen": true, "wait": 0}).Text
	}
	return strings.TrimRight(r.box.Screen(r.pane), " \n")
}

// ready waits for an empty prompt and returns its kind.
func (r *repl) ready() (kind string) {
	r.t.Helper()
	rig.Eventually(r.t, func() error {
		got := r.call("is_repl_ready", rig.Args{"wait": 5})
		if kind = got.Kind; !got.IsReady {
			return fmt.Errorf("%s\n%s", got.text, r.screen())
		}
		return nil
	})
	return kind
}

func (r *repl) execute(command string, more ...rig.Args) reply {
	r.t.Helper()
	return r.call("execute_command", rig.Args{"command": command}, more...)
}

// expect runs a command that must end with this status.
func (r *repl) expect(status, command string, more ...rig.Args) reply {
	r.t.Helper()
	got := r.execute(command, more...)
	if got.Status != status || status != "error" && *got.LastCommand != command {
		r.t.Fatalf("%.300q: want %s, got %.1000s\n%s", command, status, got.text, r.screen())
	}
	return got
}

// gives checks a command's whole output. A "…" in want stands for any text.
func (r *repl) gives(command, want string, more ...rig.Args) reply {
	r.t.Helper()
	got, status := r.execute(command, more...), "ok"
	if strings.Contains(got.Reason, "stopped at an error") {
		status = "error"
	}
	if got.Status != status || got.LastCommand == nil || *got.LastCommand != command {
		r.t.Fatalf("%.300q: want %s, got %.1000s\n%s", command, status, got.text, r.screen())
	}
	if !like(*got.Output, want) {
		r.t.Errorf("%.300q: want %.300q, got %.1000s\n%s", command, want, got.text, r.screen())
	}
	return got
}

func like(text, want string) bool {
	head, tail, gap := strings.Cut(want, "…")
	text, starts := strings.CutPrefix(text, head)
	if !starts || !gap {
		return starts && text == ""
	}
	for at := range len(text) + 1 {
		if like(text[at:], tail) {
			return true
		}
	}
	return false
}

// refuses checks that a command fails for this reason, and leaves the screen alone.
func (r *repl) refuses(reason string, more ...rig.Args) {
	r.t.Helper()
	got := r.expect("error", "intruder", more...)
	if !strings.Contains(got.Reason, reason) || got.Output != nil || strings.Contains(r.screen(), "intruder") {
		r.t.Errorf("want a refusal with %q, got %s\n%s", reason, got.text, r.screen())
	}
}

// types is the person at the keyboard. A final newline is Return.
func (r *repl) types(text string) {
	r.t.Helper()
	r.box.Tmux("send-keys", "-t", r.pane, "-l", "--", strings.ReplaceAll(text, "\n", "\r"))
}

// last checks get_last_command in a new server, which has only the screen to go by.
func (r *repl) last(command, output string) {
	r.t.Helper()
	fresh := repl{t: r.t, box: r.box, pane: r.pane, client: r.box.Serve()}
	got := fresh.call("get_last_command", rig.Args{"wait": 30})
	if got.LastCommand == nil || *got.LastCommand != command || !like(*got.Output, output) {
		r.t.Errorf("want %q and %q, got %s\n%s", command, output, got.text, r.screen())
	}
}
