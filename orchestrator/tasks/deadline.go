package tasks

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cuemux/panes/runner"
)

// timeToReact is how long a default deadline outlasts a wait that stretched it,
// so that the caller can still move it.
const timeToReact = 30 * time.Second

// timeoutFor returns the time to a command's deadline, or 0 for none.
func (ts *Tasks) timeoutFor(command launch) (timeout time.Duration, notes []string) {
	switch wait := command.poll.Wait; {
	case command.Background && command.Timeout > 0:
		return 0, []string{"timeout was ignored: a background task has no deadline"}
	case command.Background:
		return 0, nil
	case command.Timeout > 0:
		return ts.limitTimeout(command.Timeout)
	case command.poll.WaitChosen && wait >= ts.defaults.Timeout:
		return min(wait+timeToReact, ts.config.MaxTimeout), nil
	}
	return ts.defaults.Timeout, nil
}

func (ts *Tasks) limitTimeout(timeout time.Duration) (time.Duration, []string) {
	if longest := ts.config.MaxTimeout; timeout > longest {
		return longest, []string{fmt.Sprintf("timeout was lowered to %gs (NEVERHANG_TIMEOUT_MAX); a background task has none", longest.Seconds())}
	}
	return timeout, nil
}

// promptPauseFor lets only a default deadline stop at prompts: a caller who
// gives a timeout wants the command over by then.
func (ts *Tasks) promptPauseFor(command launch) time.Duration {
	if command.Timeout > 0 {
		return 0
	}
	return time.Hour
}

// moveDeadline applies a poll's Timeout. Without one, it stretches a default
// deadline that is shorter than the wait asked for.
func (t *Task) moveDeadline(ctx context.Context, poll Poll) (notes []string, err error) {
	ts := t.tasks
	stretch := poll.WaitChosen && t.record.DefaultTimeout && poll.Wait >= t.record.Timeout && !ts.config.ReadOnly
	switch {
	case poll.Timeout > 0 && ts.config.ReadOnly:
		return nil, errors.New("timeout: this server is read-only, and cannot change a deadline")
	case poll.Timeout == 0 && !stretch:
		return nil, nil
	}
	status, err := t.Status(ctx, noWait)
	if err != nil || status.Result != nil {
		return nil, err
	}
	timeout, notes := ts.limitTimeout(poll.Timeout)
	if poll.Timeout > 0 {
		t.deadlineChosen.Store(true)
	} else {
		timeout = min(poll.Wait+timeToReact, ts.config.MaxTimeout-t.elapsed(status))
		if left, _ := status.TimeLeft(t.record); timeout <= left || t.deadlineChosen.Load() {
			return nil, nil
		}
	}
	// Any other failure means that the task has just ended, which the reply tells.
	if err := t.Runner().SetDeadline(ctx, timeout); errors.Is(err, runner.ErrUnsupported) {
		return []string{"the deadline was not moved: " + err.Error()}, nil
	}
	return notes, nil
}

// deadlineMoved reports whether a deadline that is this far off is not the one in the record.
func (t *Task) deadlineMoved(elapsed, left time.Duration) bool {
	const slack = 3 * time.Second // covers the grace of a kill
	return (elapsed + left - t.record.Timeout).Abs() > slack
}
