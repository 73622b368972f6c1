package probe

import (
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"cuemux/panes/proc"
)

// StoppedByTerminal reports whether a process was stopped for using the terminal
// from a background group, rather than by Ctrl-Z, SIGSTOP or a debugger.
func (p *Probe) StoppedByTerminal(process proc.Process) bool {
	dir := dirOf(process)
	if process.State != proc.Stopped || !strings.Contains(dir.read("status"), "\nTracerPid:\t0\n") {
		return false
	}
	// Only its parent is told the signal, but the interrupted call gives it away.
	return slices.ContainsFunc(dir.threads(), func(thread string) bool {
		line := dir.read("task/" + thread + "/syscall")
		number, args, ok := parseSyscall(line)
		switch {
		case !ok:
			return line == "" // It is withheld, as for sudo.
		case number == unix.SYS_KILL: // A shell with job control stops itself.
			return args[1] == uint64(unix.SIGTTIN) || args[1] == uint64(unix.SIGTTOU)
		case number == unix.SYS_SENDFILE:
			return p.isTerminal(process, dir.descriptor(int(args[1])))
		}
		usesDescriptor := slices.Contains([]int{unix.SYS_READ, unix.SYS_READV, unix.SYS_WRITE, unix.SYS_WRITEV, unix.SYS_IOCTL, unix.SYS_SPLICE}, number)
		return usesDescriptor && p.isTerminal(process, dir.descriptor(int(args[0])))
	})
}
