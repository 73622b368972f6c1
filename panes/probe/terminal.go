package probe

import (
	"errors"

	"golang.org/x/sys/unix"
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
	return err == nil && ready[0].Revents&unix.POLLIN != 0
}
