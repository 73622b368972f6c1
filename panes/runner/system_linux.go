package runner

import "golang.org/x/sys/unix"

const getModes, setModes = unix.TCGETS, unix.TCSETS

func peerUser(fd int) (uint32, error) {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return peer.Uid, nil
}

// widenPipe reports whether the pipe now holds size bytes.
func widenPipe(fd, size int) bool {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, size)
	return err == nil
}

// disableExtraKeys has none to disable.
func disableExtraKeys(*unix.Termios) {}

func discardInput(tty int) { _ = unix.IoctlSetInt(tty, unix.TCFLSH, unix.TCIFLUSH) }
