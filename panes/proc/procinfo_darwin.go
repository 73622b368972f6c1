package proc

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Flags of extern_proc.p_flag.
const flagPolling, flagTraced = 0x40, 0x800

// callProcInfo is a raw trap, which Apple does not promise to keep. Callers fall
// back on weaker evidence after any error.
func callProcInfo(call, pid, flavor int, argument uint64, reply []byte) (int, error) {
	n, _, errno := unix.Syscall6(unix.SYS_PROC_INFO, uintptr(call), uintptr(pid), uintptr(flavor), uintptr(argument), //nolint:staticcheck // libproc needs cgo
		uintptr(unsafe.Pointer(&reply[0])), uintptr(len(reply)))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// StdinPipe fails if the process's stdin is no pipe, or the kernel does not tell.
func StdinPipe(pid int) (PipeWait, error) {
	row, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return PipeWait{}, err
	}
	return procInfo(callProcInfo).stdinPipe(pid, row.Proc.P_flag&flagPolling != 0)
}

// Folder returns a path to the process's working folder, or "".
func Folder(pid int) string { return procInfo(callProcInfo).folder(pid) }

// StopSignal returns the signal that stopped a process, or 0 under a debugger.
func StopSignal(pid int) unix.Signal {
	row, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || row.Proc.P_flag&flagTraced != 0 {
		return 0
	}
	return unix.Signal(row.Proc.P_xstat)
}
