package prefix

import (
	"net"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// sharesNamespaces reports whether a process sees the same files, network and processes as this one.
func sharesNamespaces(pid int) bool {
	for _, kind := range []string{"mnt", "net", "pid", "user"} {
		ours, _ := os.Readlink("/proc/self/ns/" + kind)
		if theirs, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/ns/" + kind); theirs != ours {
			return false
		}
	}
	return true
}

// sharesOurConfinement does not take a caller's word that it is outside a sandbox.
func sharesOurConfinement(conn *net.UnixConn) (shares bool) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
			shares = err == nil && sharesNamespaces(int(peer.Pid))
		})
	}
	return shares
}

// seesClaude reports whether no namespace lies between this process and Claude Code.
// The namespaces of one that has hidden its /proc entries cannot be compared.
func seesClaude(pid int) bool {
	_, err := os.Readlink("/proc/" + strconv.Itoa(pid) + "/ns/mnt")
	return os.IsPermission(err) || sharesNamespaces(pid)
}

// fileLimit returns the wrapper's limit on open files, or 0. Go has raised our own.
func fileLimit() uint64 {
	var limit unix.Rlimit
	_ = unix.Prlimit(os.Getppid(), unix.RLIMIT_NOFILE, nil, &limit)
	return limit.Cur
}
