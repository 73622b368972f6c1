package probe

import (
	"golang.org/x/sys/unix"

	"cuemux/panes/proc"
)

const (
	getTermios = unix.TIOCGETA
	getUnread  = 0x4004667f // FIONREAD
)

func (p *Probe) inspect(process proc.Process, job []proc.Process) observation {
	return p.inspectReduced(process, job)
}

func stdinPipe(process proc.Process) (proc.PipeWait, error) { return proc.StdinPipe(process.PID) }

// ignoredSignals returns a mask with bit n-1 set for signal n.
func ignoredSignals(process proc.Process) uint64 {
	row, err := unix.SysctlKinfoProc("kern.proc.pid", process.PID)
	if err != nil {
		return 0
	}
	return uint64(row.Proc.P_sigignore)
}

// innerTerminal finds none, since no process is ever seen to relay.
func innerTerminal(proc.Process, []proc.Process) string { return "" }

// StoppedByTerminal reports whether a process was stopped for using the terminal
// from a background group, rather than by Ctrl-Z, SIGSTOP or a debugger.
func (p *Probe) StoppedByTerminal(process proc.Process) bool {
	if process.State != proc.Stopped {
		return false
	}
	signal := proc.StopSignal(process.PID)
	return signal == unix.SIGTTIN || signal == unix.SIGTTOU
}
