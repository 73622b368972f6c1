package probe

import "golang.org/x/sys/unix"

// The old calls that amd64 keeps beside their successors.
const (
	sysSelect    = unix.SYS_SELECT
	sysPoll      = unix.SYS_POLL
	sysEpollWait = unix.SYS_EPOLL_WAIT
)
