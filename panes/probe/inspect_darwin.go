package probe

import (
	"golang.org/x/sys/unix"

	"cuemux/panes/proc"
)

const getTermios = unix.TIOCGETA

// inspect has only the process table: macOS does not tell what a process is
// blocked on.
func (p *Probe) inspect(process proc.Process, job []proc.Process) sight {
	return sight{activity: byName(process, job)}
}

// innerTerminal finds none, since no process is ever seen to relay.
func innerTerminal(proc.Process, []proc.Process) string { return "" }
