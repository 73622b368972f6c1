package runner

import (
	"os"

	"golang.org/x/sys/unix"
)

const getModes, setModes = unix.TIOCGETA, unix.TIOCSETA

func peerUser(fd int) (uint32, error) {
	peer, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, err
	}
	return peer.Uid, nil
}

func pipeSource(fd int) (source, error) {
	err := unix.SetNonblock(fd, true)
	return plainSource(os.NewFile(uintptr(fd), "pipe")), err
}

// widenPipe reports false: macOS sizes pipes by itself.
func widenPipe(int, int) bool { return false }

// disableExtraKeys makes Ctrl-Y, Ctrl-T and Ctrl-O plain keys, as on Linux. They
// would suspend the command, print a status line, and discard its output.
func disableExtraKeys(modes *unix.Termios) {
	const disabled = 0xff // _POSIX_VDISABLE
	modes.Cc[unix.VDSUSP], modes.Cc[unix.VSTATUS], modes.Cc[unix.VDISCARD] = disabled, disabled, disabled
}

func discardInput(tty int) {
	const read = 1 // FREAD
	_ = unix.IoctlSetPointerInt(tty, unix.TIOCFLUSH, read)
}
