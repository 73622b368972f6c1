package confine

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// takeTerminal moves this process into a foreground group of its own. Ctrl-C
// must reach the command and not bubblewrap, which would die of it, and an
// interactive shell needs a group whose leader is in its pid namespace.
func takeTerminal() {
	tty, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return // Codex's sandbox has no controlling terminal
	}
	// SIGTTOU is blocked and not ignored, because the command would inherit that.
	runtime.LockOSThread()
	var blocked, before unix.Sigset_t
	blocked.Val[0] = 1 << (unix.SIGTTOU - 1)
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &blocked, &before)
	if unix.Setpgid(0, 0) == nil {
		_ = unix.IoctlSetPointerInt(tty, unix.TIOCSPGRP, unix.Getpid())
	}
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
}
