package orchestrator

import (
	"context"
	"time"

	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// Poll says when a reply is due, and what it holds.
type Poll struct {
	// Wait is the longest wait. The task's end cuts it short, and so does a
	// prompt that no reply has reported yet.
	Wait time.Duration
	// Pattern cuts it short when unread output matches. Of the prompts, only a
	// password or a confirmation then does.
	Pattern *Pattern
	// MaxOutput is in characters; 0 means 30,000.
	MaxOutput int
	// Whole returns the output from its start, and Screen the screen instead.
	Whole, Screen bool
}

// await returns when a reply is due, and reports whether the pattern matched.
func (t *Task) await(ctx context.Context, poll Poll) (matched bool, err error) {
	if t.isOver() && poll.Pattern == nil {
		return false, nil
	}
	deadline := time.Now().Add(min(poll.Wait, MaxWait))
	position := t.currentPosition()
	status, err := t.Status(ctx, noWait)
	if err != nil {
		return false, err
	}
	unread := unreadFrom(position, status, t.Log(status))
	for scanned := unread; err == nil; {
		log := t.Log(status)
		if poll.Pattern != nil {
			if matched, scanned = poll.Pattern.scan(ctx, log, status, scanned, deadline); matched {
				return true, nil
			}
		}
		// With the result known, what is left to wait for is the children's output.
		ended := status.Result != nil && (!position.Done || poll.Pattern == nil && log.Size() > unread)
		if !status.Live || ended || asks(status, position, poll) || !time.Now().Before(deadline) {
			return false, nil
		}
		wait := runner.Wait{For: time.Until(deadline), Since: status.Revision, Output: poll.Pattern != nil || position.Done}
		if wait.Output && status.Size > unread {
			time.Sleep(5 * time.Millisecond) // a chatty task must not cost a scan a line
		}
		status, err = t.Status(ctx, wait)
	}
	return false, err
}

func asks(status runner.Status, position store.Position, poll Poll) bool {
	if status.Waiting == prompts.Working || status.Prompt <= position.Prompt {
		return false
	}
	return poll.Pattern == nil || status.Waiting == prompts.Password || status.Waiting == prompts.Confirm
}
