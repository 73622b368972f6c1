package runner

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	getModes, setModes = unix.TIOCGETA, unix.TIOCSETA
	// maxLine is how much of one line a terminal in line mode takes without loss.
	maxLine = 1000
)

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

func discardInput(tty int) {
	const read = 1 // FREAD
	_ = unix.IoctlSetPointerInt(tty, unix.TIOCFLUSH, read)
}
