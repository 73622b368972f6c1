package tasks

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"cuemux/panes/proc"
	"cuemux/panes/runner"
	"cuemux/store"
)

const (
	// portInterval is how often the kernel's socket table is read.
	portInterval = 100 * time.Millisecond
	// portHandover is how long a port that was in use at the start may take to come free.
	portHandover = 3 * time.Second
)

// conditions tracks a poll's pattern, port and silence through one wait.
type conditions struct {
	poll              Poll
	started, deadline time.Time
	// unread is where the new output starts, and scanned where the pattern's next scan does.
	unread, scanned int64
	portInUse       bool
	portChecked     time.Time
	silence         silence
}

func newConditions(poll Poll, position store.Position, unread int64, deadline time.Time) *conditions {
	c := &conditions{poll: poll, started: time.Now(), deadline: deadline, unread: unread, scanned: unread, portInUse: poll.portInUse}
	if earlier := position.Search; earlier != nil && poll.Pattern != nil && earlier.Pattern == poll.Pattern.digest {
		c.scanned = min(unread, earlier.Offset)
	}
	return c
}

// check reports whether any condition is met.
func (c *conditions) check(ctx context.Context, log *store.Log, status runner.Status) (met bool, err error) {
	if c.poll.Pattern != nil {
		// The scan may run a second past the deadline, so that a poll without a wait still searches all
		// but a large backlog.
		if met, c.scanned = c.poll.Pattern.scan(ctx, log, status, c.scanned, c.deadline.Add(time.Second)); met {
			return true, nil
		}
	}
	now := time.Now()
	if c.poll.Port != 0 && (now.Sub(c.portChecked) >= portInterval || status.Result != nil || !now.Before(c.deadline)) {
		listening, err := proc.Listening(c.poll.Port)
		if err != nil {
			return false, fmt.Errorf("wait_port: %w", err)
		}
		c.portChecked, c.portInUse = now, c.portInUse && listening
		if listening && !c.portInUse {
			return true, nil
		}
	}
	if c.poll.Settle > 0 {
		c.silence.observe(now, status.Revision, c.hasNewOutput(log))
		left, counting := c.silence.left(now, c.poll.Settle)
		return counting && left <= 0, nil
	}
	return false, nil
}

func (c *conditions) hasNewOutput(log *store.Log) bool {
	if c.poll.typed != nil {
		return c.poll.typed.hasResponse(log)
	}
	return log.Size() > c.unread
}

// nextCheck returns how long the conditions can go unchecked, or that the wait is over.
func (c *conditions) nextCheck(now time.Time) (pause time.Duration, expired bool) {
	pause = c.deadline.Sub(now)
	if c.portInUse && c.poll.Pattern == nil && c.poll.Settle == 0 {
		pause = min(pause, portHandover-now.Sub(c.started))
	}
	if pause <= 0 {
		return 0, true
	}
	if c.poll.Port != 0 {
		pause = min(pause, portInterval)
	}
	if left, counting := c.silence.left(now, c.poll.Settle); counting {
		pause = min(pause, max(left, time.Millisecond))
	}
	return pause, false
}

func (c *conditions) unmet(expired bool) waitResult {
	result := waitResult{expired: expired, portInUse: c.portInUse}
	if c.poll.Pattern != nil {
		result.search = &store.Search{Pattern: c.poll.Pattern.digest, Offset: c.scanned}
	}
	return result
}

// silence measures the time since a task last changed, from its first new output on.
type silence struct {
	revision uint64
	since    time.Time
}

func (s *silence) observe(now time.Time, revision uint64, hasNewOutput bool) {
	counting := !s.since.IsZero()
	if counting && revision != s.revision || !counting && hasNewOutput {
		s.revision, s.since = revision, now
	}
}

func (s *silence) left(now time.Time, wanted time.Duration) (left time.Duration, counting bool) {
	return wanted - now.Sub(s.since), !s.since.IsZero()
}

// typedInput is a line that was typed when the log had this size.
type typedInput struct {
	offset int64
	echo   []byte
}

// hasResponse reports whether more than the terminal's echo has followed.
func (in typedInput) hasResponse(log *store.Log) bool {
	if size := log.Size(); size < in.offset || size-in.offset > int64(len(in.echo)) {
		return true
	}
	return !bytes.HasSuffix(in.echo, log.Bytes(in.offset, log.Size()))
}
