package mcpserver

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"cuemux/orchestrator/api"
	"cuemux/store"
)

// taskArg names a task.
type taskArg struct {
	TaskID string `arg:"task_id,required"`
}

func (a taskArg) task() api.OnTask { return api.OnTask{Task: a.TaskID} }

// replyText is the output, then the status line, then the notes.
func replyText(r api.Reply) string {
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

func repliesText(replies api.Replies) string {
	texts := make([]string, len(replies.List))
	for i, reply := range replies.List {
		texts[i] = replyText(reply)
	}
	return strings.Join(texts, "\n")
}

// unknownStatuses returns the status lines of tasks whose host is out of reach.
func unknownStatuses(tasks ...api.Ref) string {
	var replies api.Replies
	for _, task := range tasks {
		replies.List = append(replies.List, api.Reply{ID: task, State: api.Unknown})
	}
	return repliesText(replies)
}

func statusLine(r api.Reply) string {
	line := fmt.Sprintf("[%s task_id=%s elapsed=%.1fs", strings.ToUpper(string(r.State)), cmp.Or(r.ID, "none"), r.Elapsed.Seconds())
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
		add("pane", string(r.Pane))
		if r.Left != nil {
			add("left", fmt.Sprintf("%.0fs", r.Left.Seconds()))
		}
	case store.Completed:
		add("exit", strings.TrimSpace(strconv.Itoa(r.Result.ExitCode)+" "+r.Result.Signal))
		var stages []string
		for _, status := range r.Result.Pipestatus {
			stages = append(stages, strconv.Itoa(status))
		}
		add("pipestatus", strings.Join(stages, ","))
	}
	add("cwd", pathWord(r.Dir))
	add("next_cwd", pathWord(r.NextDir))
	return line + "]"
}

// pathWord escapes, as in a URL, what would end a field of the status line or could not be shown.
func pathWord(path string) string {
	var word strings.Builder
	for len(path) > 0 {
		r, size := utf8.DecodeRuneInString(path)
		if r == ' ' || r == utf8.RuneError || !unicode.IsPrint(r) {
			word.WriteString(url.PathEscape(path[:size]))
		} else {
			word.WriteRune(r)
		}
		path = path[size:]
	}
	return word.String()
}

// failedReply words an error as a reply, with the message in place of the output.
func failedReply(id api.Ref, message string) string {
	return replyText(api.Reply{ID: id, State: store.Failed, Output: message})
}

func (c *call) replyOrFailure(r api.Reply, err error) (any, error) {
	if err != nil && r.ID == "" {
		return nil, err
	} else if err != nil {
		return failedReply(r.ID, c.Explain(err)), err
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
