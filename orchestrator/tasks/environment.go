package tasks

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/environ"
	"cuemux/panes/giteditor"
	"cuemux/store"
)

// unattended holds the variables for a command that nobody watches: the runner's terminal type, and
// no pagers, which would wait for a key.
var unattended = []string{
	"TERM=xterm-256color",
	"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "GH_PAGER=cat", "SYSTEMD_PAGER=cat", "PSQL_PAGER=cat", "BAT_PAGER=cat", "AWS_PAGER=",
}

// otherTerminal lists the variables that describe the server's terminal, and
// would override what a program learns from its own.
var otherTerminal = []string{"COLUMNS", "LINES", "TERMCAP"}

// environment returns the inherited variables with cuemux's and then the
// command's on top. A person who streams a terminal keeps their pager and editor.
func (ts *Tasks) environment(inherited []string, id, dir string, command launch) []string {
	inherited = slices.DeleteFunc(slices.Clone(inherited), func(entry string) bool { return slices.Contains(otherTerminal, environ.NameOf(entry)) })
	var fallbacks, ours []string
	if attended := command.Streamed && command.PTY && os.Getenv("TERM") != ""; !attended {
		ours = slices.Concat(unattended, ts.editorEnv(inherited, id, command))
	}
	if !command.PTY && !command.Streamed {
		fallbacks = []string{"PYTHONUNBUFFERED=1"}
	}
	return environ.Merge(fallbacks, inherited, ours, []string{"PWD=" + dir}, command.Env)
}

// editorEnv puts the stand-in of package giteditor in the place of git's editors.
func (ts *Tasks) editorEnv(inherited []string, id string, command launch) []string {
	setup := giteditor.Setup{PTY: command.PTY, Inherited: map[string]string{}, Report: store.Task{Home: ts.config.Home, ID: id}.SkippedEditsPath()}
	for _, name := range giteditor.Variables {
		setAgain := strings.Contains(" "+command.Text, " "+name+"=") || environ.Lookup(command.Env, name) != ""
		if value := environ.Lookup(inherited, name); value != "" && !setAgain {
			setup.Inherited[name] = value
		}
	}
	return setup.Env(config.Program())
}

// terminalVariables returns the variables that must name the task's own terminal.
func terminalVariables(env, overridden []string) []string {
	names := []string{"GPG_TTY"}
	if environ.Lookup(env, "SSH_TTY") != "" {
		names = append(names, "SSH_TTY")
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(overridden, name) })
}

// envNames checks a caller's NAME=value entries, and returns the names.
func envNames(entries []string) (names []string, err error) {
	for _, entry := range entries {
		name, _, found := strings.Cut(entry, "=")
		if !found || name == "" || strings.ContainsAny(name, " \t\n") || strings.ContainsRune(entry, 0) {
			return nil, fmt.Errorf("env: %.40q is not of the form NAME=value", entry)
		}
		names = append(names, name)
	}
	return names, nil
}
