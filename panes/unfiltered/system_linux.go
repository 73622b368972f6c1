package unfiltered

import "golang.org/x/sys/unix"

const (
	getUnread = unix.TIOCINQ
	// readerGone is what to poll a pipe's write end for. An error is reported unasked.
	readerGone = 0
	// leastFullPipe is the least that a pipe holds when it takes no more.
	leastFullPipe = 32 << 10
)

func narrowPipe(fd, size int) { _, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, size) }
