package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"cuemux/orchestrator"
	"cuemux/store"
)

// taskArg names a task.
type taskArg struct {
	TaskID string `arg:"task_id,required"`
}

// conditionArgs end a wait early. zsh, zsh_poll and zsh_send share them.
type conditionArgs struct {
	waitFor   string
	port      int
	settle    time.Duration
	maxOutput int
}

// newPoll uses the wait that was given, else the preset's for a condition, else usual.
func (s *services) newPoll(wait *time.Duration, usual time.Duration, args conditionArgs) (orchestrator.Poll, error) {
	const highestPort = 65535
	if args.port > highestPort {
		return orchestrator.Poll{}, fmt.Errorf("wait_port: %d is not a TCP port; give 1 to %d", args.port, highestPort)
	}
	pattern, err := orchestrator.CompilePattern("wait_for", args.waitFor)
	poll := orchestrator.Poll{Wait: usual, Pattern: pattern, Port: args.port, Settle: args.settle, MaxOutput: args.maxOutput}
	if wait != nil {
		poll.Wait, poll.WaitChosen = *wait, true
	} else if pattern != nil || args.port != 0 || args.settle > 0 {
		poll.Wait = orchestrator.ConditionWait + args.settle
	}
	return poll, err
}

// replyText is the output, then the status line, then the notes.
func replyText(r orchestrator.Reply) string {
	text := r.Output
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	text += statusLine(r)
	if len(r.Notes) > 0 {
		text += "\n" + bracketed(r.Notes)
	}
	return text
}

func statusLine(r orchestrator.Reply) string {
	line := fmt.Sprintf("[%s task_id=%s elapsed=%.1fs", strings.ToUpper(string(r.State)), r.ID, r.Elapsed.Seconds())
	add := func(key, value string) {
		if value != "" {
			line += " " + key + "=" + value
		}
	}
	switch r.State {
	case store.Running:
		if r.StdinOpen {
			add("stdin", "yes")
		} else {
			add("stdin", "no")
		}
		add("waiting", string(r.Waiting))
		add("pane", r.Pane)
		if r.Left != nil {
			add("left", fmt.Sprintf("%.0fs", r.Left.Seconds()))
		}
	case store.Completed:
		add("exit", strconv.Itoa(r.Result.ExitCode))
		add("pipestatus", strings.Trim(strings.ReplaceAll(fmt.Sprint(r.Result.Pipestatus), " ", ","), "[]"))
	}
	return line + "]"
}

// failedReply has a reply's shape: the cause stands where output would.
func failedReply(id, message string) string {
	return replyText(orchestrator.Reply{ID: cmp.Or(id, "none"), State: store.Failed, Output: message})
}

func replyOrFailure(ctx context.Context, r orchestrator.Reply, err error) (any, error) {
	r = qualified(ctx, r)
	if err != nil {
		return failedReply(r.ID, orchestrator.Explain(ctx, err)), err
	}
	if r.State == store.Failed {
		return replyText(r), fmt.Errorf("task %s failed", r.ID)
	}
	return replyText(r), nil
}

// exitCode is nil unless the shell ended by itself.
func exitCode(result *store.Result) *int {
	if result == nil || result.State != store.Completed {
		return nil
	}
	return &result.ExitCode
}
