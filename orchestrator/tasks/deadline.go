package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/config"
	"cuemux/panes/runner"
	"cuemux/store"
)

const (
	// timeToReact is how long a default deadline outlasts a wait that stretched it,
	// so that the caller can still move it.
	timeToReact = 30 * time.Second
	// timeToEnd covers the ending of a process tree.
	timeToEnd = 3 * time.Second
)

// inSeconds corrects a timeout that was evidently given in milliseconds, the unit of the clients'
// own shell tools. In doubt it stays in seconds, since that ends nothing early.
func inSeconds(timeout time.Duration) (_ time.Duration, notes []string) {
	const thousand = 1000 * time.Second
	inMilliseconds := timeout%(5*thousand) == 0 || timeout >= 100*thousand && timeout%thousand == 0
	if timeout == 0 || !inMilliseconds {
		return timeout, nil
	}
	return timeout / 1000, []string{fmt.Sprintf("timeout is in seconds; %.0f was read as milliseconds", timeout.Seconds())}
}

// waitOut makes a timeout the poll's wait, unless the caller chose another.
func (ts *Tasks) waitOut(poll *Poll, timeout time.Duration) {
	if timeout == 0 || poll.WaitChosen {
		return
	}
	poll.Wait, poll.unbounded = timeout, true
	if client := clients.Calling(poll.caller.Client); client != nil && client.LimitsCalls {
		poll.unbounded = false
	}
}

// setLimits says in a record when its command is to be ended.
func (ts *Tasks) setLimits(record *store.Record, command launch) (notes []string) {
	switch {
	case command.Background && command.Timeout > 0:
		return []string{"timeout was ignored: a background task has no deadline"}
	case command.Background:
		return nil
	case command.Timeout > 0:
		record.Timeout, notes = ts.limitTimeout(command.Timeout)
		return notes
	}
	outlast := func(usual time.Duration) time.Duration {
		if wait := ts.config.LimitWait(command.poll.Wait); command.poll.WaitChosen && wait >= usual {
			return wait + timeToReact
		}
		return usual
	}
	if fixed := ts.defaults.Timeout; fixed > 0 {
		record.Timeout, _ = ts.limitTimeout(outlast(fixed))
	} else {
		record.Timeout, record.StuckAfter = ts.config.MaxTimeout, outlast(ts.config.StuckAfter)
	}
	record.DefaultTimeout = true
	return nil
}

func (ts *Tasks) limitTimeout(timeout time.Duration) (time.Duration, []string) {
	if longest := ts.config.MaxTimeout; longest > 0 && timeout > longest {
		return longest, []string{fmt.Sprintf("timeout was lowered to %gs (NEVERHANG_TIMEOUT_MAX); a background task has none", longest.Seconds())}
	}
	return timeout, nil
}

// promptPauseFor returns how long the deadline may pause while the command waits at a prompt. Only
// a default deadline pauses: a caller who gives a timeout wants the command over by then.
func (ts *Tasks) promptPauseFor(command launch) time.Duration {
	if command.Timeout > 0 {
		return 0
	}
	return time.Hour
}

// hasLimit reports whether the task is expected to end, as a background one is not.
func (t *Task) hasLimit() bool { return t.record.Timeout > 0 || t.record.StuckAfter > 0 }

// moveDeadline lengthens the deadline to a poll's Timeout. Without one, it makes a
// default deadline outlast a wait that is longer than the whole of it.
func (t *Task) moveDeadline(ctx context.Context, poll Poll) (notes []string, err error) {
	ts, usual := t.tasks, cmp.Or(t.record.StuckAfter, t.record.Timeout)
	wait := min(poll.Wait, config.MaxWait)
	stretch := poll.WaitChosen && t.record.DefaultTimeout && wait >= usual
	if ts.config.ReadOnly || !t.hasLimit() || poll.Timeout == 0 && !stretch {
		return nil, nil
	}
	status, err := t.Status(ctx, noWait)
	if err != nil || status.Result != nil {
		return nil, err
	}
	timeout, notes := ts.limitTimeout(poll.Timeout)
	if stretch {
		wait += timeToReact
		if longest := ts.config.MaxTimeout; longest > 0 {
			wait = min(wait, longest-t.elapsed(status))
		}
		timeout = max(timeout, wait)
	}
	// A runner of an earlier release would shorten it.
	if left, _ := status.TimeLeft(t.record); timeout <= 0 || timeout <= left && t.record.StuckAfter == 0 {
		return notes, nil
	}
	// Any other failure means that the task has just ended, which the reply tells.
	if err := t.Runner().Lengthen(ctx, timeout); errors.Is(err, runner.ErrUnsupported) {
		return []string{"the deadline was not moved: " + err.Error()}, nil
	}
	return notes, nil
}

// deadlineMoved reports whether the task's deadline, of which so much is left, differs from the
// timeout in its record.
func (t *Task) deadlineMoved(elapsed, left time.Duration) bool {
	return (elapsed + left - t.record.Timeout).Abs() > timeToEnd
}

func (t *Task) timeoutNote(result store.Result, elapsed time.Duration) string {
	when := fmt.Sprintf("after its timeout of %gs", t.record.Timeout.Seconds())
	switch longest := t.tasks.config.MaxTimeout; {
	case result.Waiting != "":
		return fmt.Sprintf("it timed out while waiting for input (%s), so more time would not help; answer its prompt, or give it stdin", result.Waiting)
	case result.Stuck:
		return fmt.Sprintf("it was ended as stuck, after %gs without output or use of the processor; if that is expected, give a timeout or background=true",
			t.record.StuckAfter.Seconds())
	case longest > 0 && t.record.Timeout >= longest:
		return "it was ended " + when + "; give background=true for none"
	case t.deadlineMoved(elapsed, 0):
		when = "at its deadline"
	}
	return "it was ended " + when + "; give a larger timeout, or background=true for none"
}
