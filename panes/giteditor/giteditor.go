// Package giteditor stands in for git's editor in a task.
//
// An editor that the command named runs. One that it only inherited would wait
// for a person who is not there, so it runs only where the task has a terminal
// for it. Otherwise git fails, unless the text that it prepared is the usual answer.
package giteditor

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"cuemux/panes/shell"
)

// Mode is the argument that makes the binary git's editor.
const Mode = "__editor"

// SetupVariable holds a Setup.
const SetupVariable = "CUEMUX_EDITOR"

// Variables are those from which git takes an editor.
var Variables = []string{"GIT_SEQUENCE_EDITOR", "GIT_EDITOR", "VISUAL", "EDITOR"}

// Setup is what the stand-in must know of its task.
type Setup struct {
	PTY bool `json:"pty,omitempty"`
	// Inherited holds the values of Variables that the command did not choose.
	Inherited map[string]string `json:"inherited,omitempty"`
	// Report is the file that gets the name of each file that was not edited.
	Report string `json:"report"`
}

// Env returns the variables that make git call this program.
func (s Setup) Env(program string) []string {
	setup, _ := json.Marshal(s)
	call := shell.Word(program) + " " + Mode
	env := []string{"GIT_EDITOR=" + call + " message", "GIT_SEQUENCE_EDITOR=" + call + " list", SetupVariable + "=" + string(setup)}
	if s.PTY {
		env = append(env, "GIT_MERGE_AUTOEDIT=no") // or a terminal would make every merge stop for its message
	}
	return env
}

// Remedy says that no editor could open a file, and what to do.
func Remedy(file string) string {
	way := "give the text with -m or -F, name a script in GIT_EDITOR"
	switch {
	case file == rebaseList:
		way = "name a script, as in GIT_SEQUENCE_EDITOR='sed -i.bak 2s/pick/fixup/' (or =true for the list as it is)"
	case strings.HasSuffix(file, ".diff"), strings.HasSuffix(file, ".patch"):
		way = "pipe a patch to `git apply --cached`, name a script in GIT_EDITOR"
	case strings.HasSuffix(file, "config"):
		way = "use `git config NAME VALUE`"
	}
	return "no editor can open " + file + " here; " + way + ", or give pty=true"
}

// Main takes "message" or "list", and then the file. It returns only if no editor has replaced it.
func Main(args []string) int {
	if len(args) < 2 {
		fmt.Fprintln(os.Stderr, "cuemux: this editor must be called by git")
		return 2
	}
	var setup Setup
	_ = json.Unmarshal([]byte(os.Getenv(SetupVariable)), &setup)
	editor := setup.choose(setup.candidates(args[0] == "list"))
	if editor == "" {
		path := args[len(args)-1]
		if isUsualAnswer(path, gitArguments()) {
			return 0
		}
		setup.report(filepath.Base(path))
		return 1
	}
	err := syscall.Exec("/bin/sh", append([]string{"sh", "-c", editor + ` "$@"`, editor}, args[1:]...), os.Environ())
	fmt.Fprintln(os.Stderr, "cuemux: the editor could not be started:", err)
	return 1
}

// candidate is an editor's shell command.
type candidate struct {
	command string
	// named means that the task's command chose it.
	named bool
}

// candidates returns the editors in git's order of preference.
func (s Setup) candidates(forList bool) (all []candidate) {
	if forList {
		all = slices.Concat(s.fromVariable("GIT_SEQUENCE_EDITOR"), fromConfig("sequence.editor"))
	}
	return slices.Concat(all, s.fromVariable("GIT_EDITOR"), fromConfig("core.editor"), s.fromVariable("VISUAL"), s.fromVariable("EDITOR"))
}

func (s Setup) fromVariable(name string) (found []candidate) {
	for _, value := range []string{os.Getenv(name), s.Inherited[name]} {
		if value != "" && !strings.Contains(value, " "+Mode+" ") {
			found = append(found, candidate{value, value != s.Inherited[name]})
		}
	}
	return found
}

// fromConfig counts `git -c` and the repository's own settings as the command's choice.
func fromConfig(key string) []candidate {
	out, err := exec.Command("git", "config", "--null", "--show-scope", "--get", key).Output()
	scope, value, _ := strings.Cut(strings.TrimSuffix(string(out), "\x00"), "\x00")
	if err != nil || value == "" {
		return nil
	}
	return []candidate{{value, scope != "global" && scope != "system"}}
}

// choose returns the editor to run, or "" for none.
func (s Setup) choose(candidates []candidate) string {
	for _, c := range candidates {
		if kind := kindOf(c.command); c.named && (kind == unknown || kind == terminal && s.PTY) {
			return c.command
		}
	}
	if !s.PTY {
		return ""
	}
	for _, c := range append(candidates, candidate{command: "vi"}, candidate{command: "nano"}) {
		if kindOf(c.command) != terminal {
			continue
		}
		if _, err := exec.LookPath(strings.Fields(c.command)[0]); err == nil {
			return c.command
		}
	}
	return ""
}

// report gives the remedy at once, and records the file for the reply, since the
// command may discard git's errors.
func (s Setup) report(file string) {
	fmt.Fprintln(os.Stderr, "cuemux:", Remedy(file))
	if f, err := os.OpenFile(s.Report, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil { // not in a sandbox
		_, _ = f.WriteString(file + "\n")
		f.Close()
	}
}
