package runner

import (
	"os"
	"strconv"
	"syscall"
)

// notifierProcess makes the notifier's shell a sibling of the runner, since the
// runner would adopt a child's orphan. The path still leads to this binary after
// an upgrade has replaced it.
func notifierProcess() (program string, attributes *syscall.SysProcAttr) {
	return "/proc/" + strconv.Itoa(os.Getpid()) + "/exe", &syscall.SysProcAttr{Cloneflags: syscall.CLONE_PARENT}
}
