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

// sharesOurConfinement reports whether the caller is in our namespaces. It asks the kernel,
// since a caller inside a sandbox could claim to be outside.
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
// If Claude Code's /proc entries cannot be read, it is taken to be in ours.
func seesClaude(pid int) bool {
	_, err := os.Readlink("/proc/" + strconv.Itoa(pid) + "/ns/mnt")
	return os.IsPermission(err) || sharesNamespaces(pid)
}

// fileLimit returns the wrapper's limit on open files, or 0. Our own limit would not do,
// since Go's runtime raises it.
func fileLimit() uint64 {
	var limit unix.Rlimit
	_ = unix.Prlimit(os.Getppid(), unix.RLIMIT_NOFILE, nil, &limit)
	return limit.Cur
}
