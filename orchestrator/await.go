package orchestrator

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"time"

	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// MaxWait is the longest that one call waits.
const MaxWait = 600 * time.Second

// Poll says when a reply is due, and what it holds.
type Poll struct {
	// Wait is the longest wait. The task's end cuts it short, and so does a
	// prompt that no reply has reported yet.
	Wait time.Duration
	// Pattern cuts it short when unread output matches. Of the prompts, only a
	// password or a confirmation then does.
	Pattern *regexp.Regexp
	// MaxOutput is in characters; 0 means DefaultMaxOutput.
	MaxOutput int
	// Whole returns the output from its start, and Screen the screen instead.
	Whole, Screen bool
}

// CompilePattern reads a regex for output, in which ^ and $ match at each line.
// For "" it returns nil.
func CompilePattern(argument, pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, fmt.Errorf("%s: %w; escape special characters with a backslash (the syntax is RE2, without lookaround)", argument, err)
	}
	return regexp.Compile("(?m)" + pattern)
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
			if matched, scanned = scan(ctx, log, status, poll.Pattern, scanned, deadline); matched {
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

// scan looks for the pattern from an offset on. It returns where the next scan
// must start: a line or so before the text that may still change.
func scan(ctx context.Context, log *store.Log, status runner.Status, pattern *regexp.Regexp, from int64, deadline time.Time) (found bool, next int64) {
	const overlap = 4 << 10
	var window []byte
	next = from
	for chunk := range log.Chunks(from, log.Size()) {
		window = append(window, chunk.Text...)
		end := chunk.Offset + int64(len(chunk.Text))
		// A line cut by the chunk's end would match $ where it should not.
		whole := window
		if last := bytes.LastIndexByte(window, '\n'); end < log.Size() && last >= len(window)-overlap && last >= 0 {
			whole = window[:last]
		}
		if pattern.Match(whole) {
			return true, next
		}
		window = window[max(0, len(window)-2*overlap):]
		if len(window) == 2*overlap {
			window = window[bytes.IndexByte(window[:overlap], '\n')+1:]
		}
		if start := end - int64(len(window)); status.Tail != nil && end <= status.Tail.Offset {
			next = start
		}
		// Only a backlog is given up on: a poll without a wait still scans a little.
		if ctx.Err() != nil || time.Since(deadline) > time.Second {
			break
		}
	}
	return false, next
}
