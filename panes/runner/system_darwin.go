package runner

import (
	"os"
	"syscall"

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

// waitForChild waits until a child ends or stops. isHelper marks a program that the
// runner itself has started, such as git. With no orphans adopted, that is any but the shell.
func waitForChild(shell int) (pid int, status syscall.WaitStatus, isHelper bool, err error) {
	pid, err = syscall.Wait4(-1, &status, syscall.WUNTRACED, nil)
	return pid, status, pid != shell, err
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
