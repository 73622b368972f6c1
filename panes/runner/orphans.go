package runner

import (
	"fmt"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// orphans is what has become of the children that the shell left. The task's mu guards it.
type orphans struct {
	// died is Status.Died.
	died []string
	// killed means that the task is being killed, so its children's deaths are not reported.
	killed bool
}

// noteOrphan takes the status of a process that has outlived the shell. It takes mu itself.
func (t *task) noteOrphan(pid int, status syscall.WaitStatus) {
	const mostDeaths = 20
	var how string
	switch {
	case status.Signaled() && status.Signal() != syscall.SIGPIPE:
		how = unix.SignalName(status.Signal())
	case status.Exited() && status.ExitStatus() != 0:
		how = fmt.Sprint("exit ", status.ExitStatus())
	default:
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	// Until the result is written, a signal may be a mere consequence of the shell's end.
	if t.orphans.killed || len(t.orphans.died) == mostDeaths || t.result == nil && status.Signaled() {
		return
	}
	name := fmt.Sprintf("(pid %d)", pid)
	if at := slices.IndexFunc(t.children, func(child string) bool { return strings.HasSuffix(child, name) }); at >= 0 {
		name, t.children = t.children[at], slices.Delete(slices.Clone(t.children), at, at+1)
	}
	t.orphans.died = append(t.orphans.died, name+" with "+how)
	t.changes.event()
}

// silenceOrphans comes before the task is killed. It takes mu itself.
func (t *task) silenceOrphans() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.orphans.killed = true
}
