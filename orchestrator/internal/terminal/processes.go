package terminal

import (
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/panes/probe"
	"cuemux/panes/proc"
	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// processTable finds the processes of terminals. It reads the system's whole
// table at most once, and not at all for a few terminals whose roots are known.
type processTable struct {
	all  func() []proc.Process
	tree func() proc.Table
	few  bool
}

func newProcessTable(terminals int) processTable {
	all := sync.OnceValue(func() []proc.Process {
		list, _ := proc.List()
		return list
	})
	return processTable{all: all, tree: sync.OnceValue(func() proc.Table { return proc.NewTable(all()) }), few: terminals <= 4}
}

// of returns a job's processes, parents before children.
func (table processTable) of(job probe.Target) []proc.Process {
	root, err := proc.Get(job.Root)
	if job.Root == 0 {
		root, err = table.firstOn(job.TTY)
	}
	if err != nil {
		return nil
	}
	var found []proc.Process
	if job.IncludeRoot {
		found = append(found, root)
	}
	if table.few && job.Root != 0 {
		return append(found, proc.Descendants(root.PID)...)
	}
	return append(found, table.tree().Descendants(root.PID)...)
}

// firstOn returns the oldest process of a terminal whose parent is not on it.
func (table processTable) firstOn(tty string) (first proc.Process, err error) {
	device := deviceOf(tty)
	on := slices.DeleteFunc(slices.Clone(table.all()), func(p proc.Process) bool {
		return device == 0 || p.TTY != device || p.State == proc.Zombie
	})
	err = ErrClosed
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

// Probe asks the kernel what a terminal's processes are doing. It is not safe
// for concurrent use.
type Probe struct {
	*probe.Probe
	tty  *os.File
	root int
}

// Probe returns a probe of the terminal, which the caller closes. It never fails:
// a terminal that cannot be opened merely has no modes to report.
func (s Snapshot) Probe() Probe {
	job := s.Job()
	tty, _ := os.OpenFile(job.TTY, os.O_RDONLY|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	job.Terminal = tty.Fd()
	return Probe{probe.New(job), tty, job.Root}
}

// Close frees the probe.
func (p Probe) Close() { _ = p.tty.Close() }

// Exited reports whether the terminal's first process has ended.
func (p Probe) Exited() bool {
	root, err := proc.Get(p.root)
	return err != nil || root.State == proc.Zombie
}

// Sight joins a screen with what the kernel says now. quiet is the time since
// the last output or input.
func (p Probe) Sight(screen kinds.Screen, display prompts.Display, quiet time.Duration) (kinds.Sight, probe.Finding) {
	found := p.Look(display, quiet)
	sight := kinds.Sight{
		Screen: screen, Activity: found.Activity,
		Piped: found.Reads == probe.Pipe, Raw: found.Raw, NoEcho: found.NoEcho, Editing: found.Editing,
	}
	if found.Activity == prompts.Busy {
		return sight, found
	}
	for _, process := range p.Foreground() {
		args := proc.Args(process.PID)
		if len(args) == 0 {
			args = []string{process.Name}
		}
		sight.Programs = append(sight.Programs, args)
		if process.PID == found.Process.PID && found.Activity >= prompts.Listening {
			sight.Reader = args
		}
	}
	return sight, found
}
