package repl

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/panes/proc"
)

// exitWatch learns the exit status of a process that is not our child, which a pane
// would take along as it closes. Linux tells it from 6.15 on.
type exitWatch struct{ fd int }

func watchExit(pid int) exitWatch {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return exitWatch{-1}
	}
	return exitWatch{fd}
}

// status returns the status as a shell would give it, or nil.
func (w exitWatch) status() *int {
	const reapLimit = time.Second
	for started := time.Now(); w.fd >= 0 && !proc.Reduced() && time.Since(started) < reapLimit; time.Sleep(5 * time.Millisecond) {
		info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
		if unix.IoctlPidfdInfo(w.fd, &info) != nil {
			break
		}
		switch status := syscall.WaitStatus(info.Exit_code); {
		case info.Mask&unix.PIDFD_INFO_EXIT == 0: // Its parent has yet to collect it.
		case status.Signaled():
			return new(signalBase + int(status.Signal()))
		default:
			return new(status.ExitStatus())
		}
	}
	return nil
}

func (w exitWatch) close() {
	if w.fd >= 0 {
		_ = unix.Close(w.fd)
	}
}
