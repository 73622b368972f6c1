package mcpserver

import (
	"cmp"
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

// newPoll applies the default waits, which zsh and zsh_poll share.
func newPoll(wait *time.Duration, waitFor string, maxOutput int) (orchestrator.Poll, error) {
	pattern, err := orchestrator.CompilePattern("wait_for", waitFor)
	poll := orchestrator.Poll{Wait: 2 * time.Second, Pattern: pattern, MaxOutput: maxOutput}
	if wait != nil {
		poll.Wait = *wait
	} else if pattern != nil {
		poll.Wait = 30 * time.Second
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
		add("stdin", map[bool]string{true: "yes", false: "no"}[r.StdinOpen])
		add("waiting", string(r.Waiting))
		add("pane", r.Pane)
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

func replyOrFailure(r orchestrator.Reply, err error) (any, error) {
	if err != nil {
		return failedReply(r.ID, err.Error()), err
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
