package runner

import (
	"os"
	"syscall"
)

// notifierProcess takes the notifier off the task's terminal, by which the task's
// processes are recognised.
func notifierProcess() (program string, attributes *syscall.SysProcAttr) {
	program, _ = os.Executable()
	return program, &syscall.SysProcAttr{Setsid: true}
}
