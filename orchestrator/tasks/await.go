package tasks

import (
	"context"
	"fmt"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/clock"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// Poll says when a reply is due, and what it holds.
type Poll struct {
	// Wait is the longest wait. The task's end cuts it short, and so does a
	// prompt that no reply has reported yet.
	Wait time.Duration
	// WaitChosen says that Wait is not a default. A default deadline then outlasts it.
	WaitChosen bool
	// Pattern ends the wait when unread output matches, and Port when that TCP
	// port is listened on. Beside either, only a prompt that needs a decision ends it.
	Pattern *Pattern
	Port    int
	// Settle ends the wait once there is new output, and then none for this long.
	Settle time.Duration
	// Timeout, unless 0, is the least time that the task gets from now on.
	Timeout time.Duration
	// MaxOutput is in bytes; 0 means the default.
	MaxOutput int
	// Whole returns the output from its start, and Screen the screen instead.
	Whole, Screen bool

	// shares is how many tasks share the reply's output, or 0 for one.
	shares int
	// caller is who waits.
	caller api.Caller
	// pollsOnly marks a request that neither starts nor types. unbounded lets Wait exceed
	// config.MaxWait.
	pollsOnly, unbounded bool
	// notes say how the request was read.
	notes []string
	// began is when the call began, if it has waited for something else since.
	began time.Time
	// portInUse says that Port was listened on before the command started.
	portInUse bool
	// typed is the input that this wait is for the response to.
	typed *typedInput
}

// newPoll turns a request's wait into a Poll. If the caller gave no time, the default is
// config.ConditionWait for a wait with a condition, and otherwise usual.
func newPoll(call api.Call, wait api.Wait, usual time.Duration) (Poll, error) {
	const highestPort = 65535
	if wait.Port > highestPort {
		return Poll{}, fmt.Errorf("wait_port: %d is not a TCP port; give 1 to %d", wait.Port, highestPort)
	}
	pattern, err := compilePattern("wait_for", wait.Pattern)
	poll := Poll{Wait: usual, Pattern: pattern, Port: wait.Port, Settle: wait.Settle, MaxOutput: wait.MaxOutput, caller: call.Caller}
	if wait.For != nil {
		poll.Wait, poll.WaitChosen = *wait.For, true
	} else if wait.HasCondition() {
		poll.Wait = config.ConditionWait + wait.Settle
	}
	return poll, err
}

// pollFor is newPoll for a request that only polls.
func (ts *Tasks) pollFor(call api.Call, request api.Polling) (Poll, error) {
	usual := ts.defaults.Wait
	if request.Screen {
		usual = 0
	}
	poll, err := newPoll(call, request.Wait, usual)
	poll.Whole, poll.Screen, poll.pollsOnly = request.Whole, request.Screen, true
	poll.Timeout, poll.notes = inSeconds(request.Timeout)
	ts.waitOut(&poll, poll.Timeout)
	return poll, err
}

func (p Poll) hasCondition() bool { return p.Pattern != nil || p.Port != 0 || p.Settle > 0 }

// waitResult says how a wait ended.
type waitResult struct {
	// met means that one of the poll's conditions ended it, expired that its time ran out, and asked
	// that the task shows a new prompt.
	met, expired, asked bool
	// search is where an unmatched pattern must be looked for next.
	search *store.Search
	// portInUse says that the port has been listened on without a break since before the start.
	portInUse bool
}

// await returns when a reply is due. It consumes nothing.
func (t *Task) await(ctx context.Context, poll Poll, deadline time.Time) (waitResult, error) {
	if t.isOver() && poll.Pattern == nil && poll.Port == 0 {
		return waitResult{}, nil
	}
	position := t.currentPosition()
	status, err := t.Status(ctx, noWait)
	if err != nil {
		return waitResult{}, err
	}
	unread := unreadFrom(position, status, t.Log(status))
	conditions, serving := newConditions(poll, position, unread, deadline), t.newServing(poll)
	for {
		log := t.Log(status)
		if met, err := conditions.check(ctx, log, status); met || err != nil {
			return waitResult{met: met}, err
		}
		if asked := promptIsDue(status, position, poll); asked || endIsDue(status, position, poll, log.Size() > unread) {
			result := conditions.unmet(false)
			result.asked = asked
			return result, nil
		}
		pause, expired := conditions.nextCheck(time.Now())
		if expired {
			return conditions.unmet(true), nil
		}
		wait := runner.Wait{For: pause, Since: status.Revision, Output: poll.Pattern != nil || poll.Settle > 0 || position.Done}
		if serving != nil && status.Result == nil && log.Size() > unread {
			due, again := serving.check(time.Now(), status)
			if due {
				return waitResult{met: true}, nil
			}
			wait.For = min(pause, again)
		} else if serving != nil {
			wait.Output = true
		}
		if !status.Live {
			err = clock.Sleep(ctx, pause)
		} else {
			if wait.Output && status.Size > unread {
				time.Sleep(5 * time.Millisecond) // lets output gather, or a flood would cost one round trip for each line
			}
			status, err = t.Status(ctx, wait)
		}
		if err != nil {
			return waitResult{}, err
		}
	}
}

// endOfWait returns when a poll's wait is over.
func (ts *Tasks) endOfWait(poll Poll) time.Time {
	wait := ts.config.LimitWait(poll.Wait)
	if poll.unbounded && ts.config.MaxWait == 0 {
		wait = poll.Wait
	}
	if limit := ts.config.MaxWait; limit > 0 && !poll.began.IsZero() {
		wait = min(wait, limit-time.Since(poll.began))
	}
	return time.Now().Add(wait)
}

// endIsDue reports whether the end of the shell, or of its children, calls for a reply.
func endIsDue(status runner.Status, position store.Position, poll Poll, hasUnread bool) bool {
	switch {
	case status.Result == nil:
		return false
	case poll.Port != 0 && position.Done: // `docker run -d` leaves the port to a process outside the task
		return false
	case !status.Live:
		return true
	case position.Done:
		return hasUnread && !poll.hasCondition()
	}
	startedServer := poll.Port != 0 && status.Result.State == store.Completed && status.Result.ExitCode == 0
	return !startedServer
}

// promptIsDue reports whether the task shows a prompt that no reply has reported.
func promptIsDue(status runner.Status, position store.Position, poll Poll) bool {
	if status.Waiting == prompts.Working || status.Prompt <= position.Prompt {
		return false
	}
	needsDecision := status.Waiting == prompts.Password || status.Waiting == prompts.Confirm || status.Waiting == prompts.Approval
	return needsDecision || poll.Pattern == nil && poll.Port == 0
}
