package rig

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
	"testing"

	"cuemux/panes/proc"
)

// Freeze stops a process, and returns once none of its threads can do more.
// SIGSTOP alone only wakes them: one that waits in read still takes whatever
// arrives before it gets to run.
func Freeze(t testing.TB, id proc.Identity) {
	t.Helper()
	if err := id.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	Eventually(t, func() error {
		threads := []int{id.PID} // macOS stops them all at once
		listed, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", id.PID))
		for _, entry := range listed {
			thread, _ := strconv.Atoi(entry.Name())
			threads = append(threads, thread)
		}
		for _, thread := range threads {
			if p, err := proc.Get(thread); err != nil || p.State != proc.Stopped {
				return fmt.Errorf("thread %d of process %d has not stopped", thread, id.PID)
			}
		}
		return nil
	})
}
