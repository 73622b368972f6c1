package unfiltered

import "golang.org/x/sys/unix"

const (
	getUnread = 0x4004667f // FIONREAD
	// readerGone is what to poll a pipe's write end for. macOS reports nothing unasked.
	readerGone = unix.POLLHUP
	// leastFullPipe is the least that a pipe holds when it takes no more.
	leastFullPipe = 8 << 10
)

// narrowPipe does nothing: macOS sizes its pipes by itself.
func narrowPipe(int, int) {}
