package conductor

import (
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"cuemux/panes/proc"
	"cuemux/prompts/agents"
)

// The runtimes that are no agent. An agent's runtime is its profile's name.
const (
	runtimeSSH     = "ssh"
	runtimeShell   = "shell"
	runtimeUnknown = "unknown"
)

// program is what has a tab's keyboard.
type program struct {
	runtime, resumeID string
	// profile is nil unless it is an agent.
	profile *agents.Profile
	// process is zero when nothing runs in the foreground.
	process proc.Process
}

// processes finds the processes of tabs. It reads the whole table at most once.
type processes struct {
	all   func() []proc.Process
	table func() proc.Table
	// few says that reading only the tabs' own trees is cheaper.
	few bool
}

func processesFor(tabs int) processes {
	all := sync.OnceValue(func() []proc.Process {
		list, _ := proc.List()
		return list
	})
	return processes{all: all, table: sync.OnceValue(func() proc.Table { return proc.NewTable(all()) }), few: tabs <= 4}
}

// in returns the processes of a tab, parents before children.
func (ps processes) in(t tab) []proc.Process {
	root, err := proc.Get(t.pid)
	if t.pid == 0 {
		root, err = ps.firstOn(t.tty)
	}
	switch {
	case err != nil:
		return nil
	case ps.few && t.pid != 0:
		return append([]proc.Process{root}, proc.Descendants(root.PID)...)
	}
	return append([]proc.Process{root}, ps.table().Descendants(root.PID)...)
}

// firstOn returns the oldest process of a terminal whose parent is not on it.
func (ps processes) firstOn(tty string) (first proc.Process, err error) {
	device := deviceOf(tty)
	on := slices.DeleteFunc(slices.Clone(ps.all()), func(p proc.Process) bool {
		return device == 0 || p.TTY != device || p.State == proc.Zombie
	})
	err = errGone
	for _, p := range on {
		isChild := slices.ContainsFunc(on, func(parent proc.Process) bool { return parent.PID == p.Parent })
		if !isChild && (err != nil || p.Started < first.Started) {
			first, err = p, nil
		}
	}
	return first, err
}

// deviceOf returns a terminal's device number as the process table has it, or 0.
func deviceOf(tty string) uint64 {
	var status unix.Stat_t
	if unix.Stat(tty, &status) != nil {
		return 0
	}
	return uint64(status.Rdev) //nolint:unconvert // it is 32 bits on macOS
}

// foreground returns the processes of a tree that have the keyboard: the
// foreground group, and that of any terminal which one of them relays, as sudo
// and a task's runner do.
func foreground(tree []proc.Process) []proc.Process {
	var front []proc.Process
	relayed := map[int]bool{} // the pids at or below a foreground process
	for _, p := range tree {
		inFront := p.TTY != 0 && p.Group == p.Foreground && p.State != proc.Zombie
		if inFront && (p.TTY == tree[0].TTY || relayed[p.Parent]) {
			front = append(front, p)
			relayed[p.PID] = true
		} else {
			relayed[p.PID] = relayed[p.Parent]
		}
	}
	return front
}

// identify goes by arguments, since an agent's process name is often just "node".
// The outermost agent wins: those below it are its helpers.
func identify(tree []proc.Process, profiles agents.Profiles) program {
	front := foreground(tree)
	found := program{runtime: runtimeUnknown}
	for i, p := range front {
		args := proc.Args(p.PID)
		if profile := profiles.Identify(args); profile != nil {
			return program{runtime: profile.Name, resumeID: profile.ResumeID(args), profile: profile, process: p}
		}
		switch {
		case isInteractiveShell(args):
			found = program{runtime: runtimeShell, process: p}
		case slices.Contains([]string{"ssh", "mosh-client", "autossh"}, p.Name) && (i == 0 || !strings.HasPrefix(front[i-1].Name, "git")):
			found = program{runtime: runtimeSSH, process: p}
		case i == 0 || p.TTY != found.process.TTY:
			found = program{runtime: runtimeUnknown, process: p}
		}
	}
	return found
}

// isInteractiveShell tells `-zsh` and `bash --rcfile x` from `sh -c …` and `bash build.sh`.
func isInteractiveShell(args []string) bool {
	shells := []string{"sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "mksh", "csh", "tcsh", "nu", "pwsh", "elvish"}
	if len(args) == 0 || !slices.Contains(shells, strings.TrimPrefix(path.Base(args[0]), "-")) {
		return false
	}
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"--rcfile", "--init-file", "--init-command", "-o", "+o", "-O"}, arg):
			i++
		case !strings.HasPrefix(arg, "-"), !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c"):
			return false
		}
	}
	return true
}
