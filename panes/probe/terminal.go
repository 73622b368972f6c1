package probe

import (
	"errors"

	"golang.org/x/sys/unix"

	"cuemux/panes/proc"
)

type modes struct{ raw, noEcho, editing bool }

func modesOf(terminal int) modes {
	settings, err := unix.IoctlGetTermios(terminal, getTermios)
	if err != nil {
		return modes{}
	}
	m := modes{raw: settings.Lflag&unix.ICANON == 0, noEcho: settings.Lflag&unix.ECHO == 0}
	// A line editor tells Return from newline, which a read of one key does not.
	m.editing = m.raw && m.noEcho && (settings.Iflag&unix.ICRNL == 0 || settings.Iflag&unix.INLCR != 0)
	return m
}

func open(tty string) (int, error) {
	return unix.Open(tty, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
}

func modesAt(tty string) modes {
	fd, err := open(tty)
	if err != nil {
		return modes{}
	}
	defer unix.Close(fd)
	return modesOf(fd)
}

// hasUnreadInput reports whether a read of the terminal would return at once.
func hasUnreadInput(tty string) bool {
	fd, err := open(tty)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	return Readable(fd)
}

// Readable reports whether a pipe or terminal has bytes to read. A terminal
// first takes delivery of what is on its way.
func Readable(fd int) bool {
	ready := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	_, err := unix.Poll(ready, 0)
	for errors.Is(err, unix.EINTR) {
		_, err = unix.Poll(ready, 0)
	}
	events := ready[0].Revents
	hungUp := events&unix.POLLHUP != 0
	if hungUp && proc.Reduced() {
		events |= unix.POLLIN // as macOS reports an empty pipe with no writer
	}
	if err != nil || events&unix.POLLIN == 0 {
		return false
	}
	return !isEmptyPipe(fd)
}

// isEmptyPipe asks only a pipe for its count: on macOS, a pty's master would
// count the slave's input.
func isEmptyPipe(fd int) bool {
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFIFO {
		return false
	}
	unread, err := unix.IoctlGetInt(fd, getUnread)
	return err == nil && int32(unread) == 0
}

// deviceOf returns a terminal's device number, or 0.
func deviceOf(tty string) uint64 {
	var stat unix.Stat_t
	if unix.Stat(tty, &stat) != nil {
		return 0
	}
	return uint64(stat.Rdev) //nolint:unconvert // 32 bits on macOS
}
