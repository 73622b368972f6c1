package tasks

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"cuemux/panes/giteditor"
	"cuemux/store"
)

// unattended names the terminal that a runner provides, and keeps programs from
// stopping for a reader.
var unattended = []string{
	"TERM=xterm-256color",
	"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "GH_PAGER=cat", "SYSTEMD_PAGER=cat", "PSQL_PAGER=cat", "BAT_PAGER=cat", "AWS_PAGER=",
}

// otherTerminal lists the variables that describe the server's terminal, and
// would override what a program learns from its own.
var otherTerminal = []string{"COLUMNS", "LINES", "TERMCAP"}

// environment returns the inherited variables with cuemux's and then the
// command's on top. A person who streams a terminal keeps their pager and editor.
func (ts *Tasks) environment(inherited []string, id, dir string, command Command) []string {
	inherited = slices.DeleteFunc(slices.Clone(inherited), func(entry string) bool { return slices.Contains(otherTerminal, nameOf(entry)) })
	var fallbacks, ours []string
	if attended := command.Streamed && command.PTY && os.Getenv("TERM") != ""; !attended {
		ours = slices.Concat(unattended, ts.editorEnv(inherited, id, command))
	}
	if !command.PTY && !command.Streamed {
		fallbacks = []string{"PYTHONUNBUFFERED=1"}
	}
	return mergeEnv(fallbacks, inherited, ours, []string{"PWD=" + dir}, command.Env)
}

// editorEnv puts the stand-in of package giteditor in the place of git's editors.
func (ts *Tasks) editorEnv(inherited []string, id string, command Command) []string {
	setup := giteditor.Setup{PTY: command.PTY, Inherited: map[string]string{}, Report: store.Task{Home: ts.config.Home, ID: id}.SkippedEditsPath()}
	for _, name := range giteditor.Variables {
		setAgain := strings.Contains(" "+command.Text, " "+name+"=") || lookupEnv(command.Env, name) != ""
		if value := lookupEnv(inherited, name); value != "" && !setAgain {
			setup.Inherited[name] = value
		}
	}
	return setup.Env(thisProgram())
}

var thisProgram = sync.OnceValue(func() string {
	program, _ := os.Executable()
	return program
})

// terminalVariables returns the variables that must name the task's own terminal.
func terminalVariables(env, overridden []string) []string {
	names := []string{"GPG_TTY"}
	if lookupEnv(env, "SSH_TTY") != "" {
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

// mergeEnv joins environments. A later value wins.
func mergeEnv(layers ...[]string) []string {
	entries := slices.Concat(layers...)
	merged, index := entries[:0], make(map[string]int, len(entries))
	for _, entry := range entries {
		if at, seen := index[nameOf(entry)]; seen {
			merged[at] = entry
		} else {
			index[nameOf(entry)] = len(merged)
			merged = append(merged, entry)
		}
	}
	return merged
}

func nameOf(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return name
}

func lookupEnv(env []string, name string) string {
	for _, entry := range env {
		if found, value, _ := strings.Cut(entry, "="); found == name {
			return value
		}
	}
	return ""
}
