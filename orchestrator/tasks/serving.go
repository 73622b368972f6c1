package tasks

import (
	"time"

	"cuemux/panes/proc"
	"cuemux/panes/runner"
)

const (
	// burstPause is the silence that ends a server's burst of lines. A burst is waited for no longer
	// than longestBurst.
	burstPause, longestBurst = 200 * time.Millisecond, time.Second
	// rerunTime replaces both for a test watcher, whose prompt for keys ends the wait when its run is
	// done.
	rerunTime = 5 * time.Second
	// servingInterval is the longest time between two looks at a task's descriptors.
	servingInterval = 2 * time.Second
)

// serving ends a poll of a server or watcher that has unread output. Its end, for
// which a poll otherwise waits, will never come.
type serving struct {
	task *Task
	// since is when unread output was first seen.
	since, nextLook time.Time
	// processor is the task's processor time at the last look.
	processor uint64
}

// newServing returns nil for a poll or task that is known to be about something else.
func (t *Task) newServing(poll Poll) *serving {
	timeoutChosen := t.record.Timeout > 0 && !t.record.DefaultTimeout
	if !poll.pollsOnly || poll.hasCondition() || timeoutChosen {
		return nil
	}
	return &serving{task: t}
}

// check reports whether a reply is due, or else when to check again.
func (s *serving) check(now time.Time, status runner.Status) (due bool, again time.Duration) {
	if s.since.IsZero() {
		s.since = now
	}
	pause, longest := burstPause, longestBurst
	if status.OfferedKeys {
		pause, longest = rerunTime, rerunTime
	}
	if again = max(min(pause-status.Quiet, longest-now.Sub(s.since)), s.nextLook.Sub(now)); again > 0 {
		return false, again
	}
	members := runner.Strays(s.task.record)
	members.Adopts = !proc.Reduced()
	processes := members.Members()
	use := proc.UseOf(processes)
	before := s.processor
	s.processor, _ = proc.ProcessorTime(processes)
	// Test suites open ports too, but they use the processor meanwhile.
	due = (use.Listens || use.Watches || status.OfferedKeys) && (!s.task.hasLimit() || s.processor == before)
	again = min(max(burstPause, now.Sub(s.since)/2), servingInterval)
	s.nextLook = now.Add(again)
	return due, again
}
