package entry

import (
	"runtime"
	"syscall"
	"unsafe"
)

// takeTerminal moves this process into a foreground group of its own. Ctrl-C
// must reach the command and not bubblewrap, which would die of it, and an
// interactive shell needs a group whose leader is in its pid namespace.
func takeTerminal() {
	tty, err := syscall.Open("/dev/tty", syscall.O_RDWR|syscall.O_CLOEXEC, 0)
	if err != nil {
		return // Codex's sandbox has no controlling terminal
	}
	// SIGTTOU is blocked and not ignored, because the command would inherit that.
	const block, setMask = 0, 2
	runtime.LockOSThread()
	before := changeSignalMask(block, 1<<(syscall.SIGTTOU-1))
	if group := int32(syscall.Getpid()); syscall.Setpgid(0, 0) == nil {
		_, _, _ = syscall.Syscall(syscall.SYS_IOCTL, uintptr(tty), syscall.TIOCSPGRP, uintptr(unsafe.Pointer(&group)))
	}
	changeSignalMask(setMask, before)
}

func changeSignalMask(how uintptr, mask uint64) (before uint64) {
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, how, uintptr(unsafe.Pointer(&mask)), uintptr(unsafe.Pointer(&before)), unsafe.Sizeof(mask), 0, 0)
	return before
}
