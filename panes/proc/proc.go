// Package proc reads the process table and ends process trees, on Linux and
// macOS, without cgo and without starting a program.
//
// A pid alone names nobody for long. Whatever is kept or signalled later is an
// [Identity], which a reused pid or a reboot does not match.
package proc

import (
	"os"
	"strings"

	"cuemux/prompts/agents"
)

// State is a process's scheduling state, reduced to what both systems tell.
type State byte

// The states of a process. macOS reports a sleeping process as Running.
const (
	Running State = iota
	Sleeping
	Stopped
	Zombie
)

// Process is one row of the process table.
type Process struct {
	PID, Parent, Group int
	// Foreground is the foreground group of the process's terminal, and TTY
	// that terminal's device number. Both are 0 without a terminal.
	Foreground int
	TTY        uint64
	State      State
	// Started orders and tells apart processes; its unit is the system's.
	Started uint64
	// Name is the kernel's short name for the program, cut at about 15 bytes.
	Name string
}

// Ancestors returns the parent of pid, its parent, and so on upwards.
func Ancestors(pid int) []Process {
	var chain []Process
	for p, err := Get(pid); err == nil && p.Parent > 0; {
		if p, err = Get(p.Parent); err == nil {
			chain = append(chain, p)
		}
	}
	return chain
}

// Lineage returns the calling process and those ancestors that it works for.
// It ends at an agent's shared daemon, which serves all of the user's instances
// but remains a child of the one that happened to start it.
func Lineage() []Process {
	self, _ := Get(os.Getpid())
	chain := append([]Process{self}, Ancestors(self.PID)...)
	for i, p := range chain {
		if p.TTY == 0 && agents.IsSharedDaemon(Args(p.PID)) {
			return chain[:i+1]
		}
	}
	return chain
}

// Table is the process table at one moment, by parent.
type Table map[int][]Process

// NewTable indexes processes by their parent.
func NewTable(processes []Process) Table {
	table := make(Table)
	for _, p := range processes {
		if p.PID != p.Parent {
			table[p.Parent] = append(table[p.Parent], p)
		}
	}
	return table
}

// Descendants returns the live processes below pid, parents before children.
func (t Table) Descendants(pid int) []Process {
	return walk(pid, func(parent int) []Process { return t[parent] })
}

func walk(root int, children func(pid int) []Process) []Process {
	var found []Process
	seen := map[int]bool{root: true}
	for queue := []int{root}; len(queue) > 0; queue = queue[1:] {
		for _, child := range children(queue[0]) {
			if seen[child.PID] {
				continue
			}
			seen[child.PID] = true
			queue = append(queue, child.PID)
			if child.State != Zombie {
				found = append(found, child)
			}
		}
	}
	return found
}

// Getenv returns a variable of the environment that pid was started with, or
// "" when it is unset or cannot be read.
func Getenv(pid int, name string) string {
	for _, entry := range environ(pid) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func splitNUL(data []byte) []string {
	if len(data) == 0 {
		return nil
	}
	return strings.Split(strings.TrimRight(string(data), "\x00"), "\x00")
}
