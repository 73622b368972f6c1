package proc

import (
	"slices"

	"golang.org/x/sys/unix"
)

// listensOn asks twice. The system's list has other users' sockets too, but from macOS 27 on
// it shows a caller only its own.
func listensOn(port int) (bool, error) {
	if data, _ := unix.SysctlRaw("net.inet.tcp.pcblist_n"); slices.Contains(parsePCBList(data), port) {
		return true, nil
	}
	all, err := List()
	return slices.ContainsFunc(all, func(p Process) bool {
		return slices.Contains(procInfo(callProcInfo).listeningPorts(p.PID), port)
	}), err
}
