package runner

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const getModes, setModes = unix.TCGETS, unix.TCSETS

func peerUser(fd int) (uint32, error) {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return peer.Uid, nil
}

// waitForChild waits until a child ends or stops. isHelper marks a program that the
// runner itself has started, such as git. Only its process group tells it from an
// adopted orphan, and that must be read before the child is reaped.
func waitForChild(shell int) (pid int, status syscall.WaitStatus, isHelper bool, err error) {
	// childInfo is the start of a siginfo_t for SIGCHLD, whose fields package unix hides.
	type childInfo struct {
		_   [3]int32
		_   [0]uintptr // aligns the union
		pid int32
	}
	for {
		var info unix.Siginfo
		if err := unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WSTOPPED|unix.WNOWAIT, nil); err != nil {
			return 0, 0, false, err
		}
		pid = int((*childInfo)(unsafe.Pointer(&info)).pid)
		group, _ := syscall.Getpgid(pid)
		// The goroutine that started a helper may have reaped it meanwhile.
		if reaped, _ := syscall.Wait4(pid, &status, syscall.WUNTRACED|syscall.WNOHANG, nil); reaped == pid {
			return pid, status, pid != shell && group == syscall.Getpgrp(), nil
		}
	}
}

// widenPipe reports whether the pipe now holds size bytes.
func widenPipe(fd, size int) bool {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, size)
	return err == nil
}

// disableExtraKeys has none to disable.
func disableExtraKeys(*unix.Termios) {}

func discardInput(tty int) { _ = unix.IoctlSetInt(tty, unix.TCFLSH, unix.TCIFLUSH) }
