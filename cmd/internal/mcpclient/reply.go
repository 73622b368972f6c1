package mcpclient

import (
	"strings"

	"cuemux/prompts/lazy"
)

// Reply is the text of zsh or zsh_poll, taken apart as a client would.
type Reply struct {
	Output, State, ID string
	// Fields holds the status line's key=value pairs.
	Fields map[string]string
	Notes  string
}

var statusLine = lazy.Regexp(`(?m)^\[([A-Z]+) (task_id=\S+ elapsed=[\d.]+s(?: \w+=\S+| SIG\w+)*)\]$`)

// ParseReply splits a reply at its status line, the last line of that form.
// Without one, State is empty.
func ParseReply(text string) Reply {
	for end := len(text); end > 0; {
		start := strings.LastIndex(text[:end], "\n[") + 1
		line, notes, _ := strings.Cut(text[start:], "\n")
		if found := statusLine().FindStringSubmatch(line); found != nil {
			reply := Reply{Output: text[:start], State: found[1], Fields: map[string]string{}, Notes: notes}
			for field := range strings.FieldsSeq(found[2]) {
				key, value, _ := strings.Cut(field, "=")
				reply.Fields[key] = value
			}
			reply.ID = reply.Fields["task_id"]
			return reply
		}
		end = start - 1
	}
	return Reply{Output: text}
}
