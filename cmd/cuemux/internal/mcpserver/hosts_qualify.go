package mcpserver

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cuemux/orchestrator"
)

// qualifier adds "@host" to the ids in a reply. It runs on the host, which can
// tell a task's id from any other eight hex digits. It never changes output.
type qualifier struct {
	host  string
	tasks *orchestrator.Tasks
}

type qualifierKey struct{}

// qualified returns a reply as its caller must see it: with ID@host for a caller
// on another machine, and otherwise unchanged.
func qualified(ctx context.Context, reply orchestrator.Reply) orchestrator.Reply {
	q, remote := ctx.Value(qualifierKey{}).(qualifier)
	if !remote {
		return reply
	}
	reply.ID, reply.Pane, reply.Notes = q.id(reply.ID), q.id(reply.Pane), slices.Clone(reply.Notes)
	for i, note := range reply.Notes {
		reply.Notes[i] = q.message(note)
	}
	return reply
}

func (q qualifier) id(id string) string {
	if id == "" || id == "none" || strings.HasSuffix(id, "@"+q.host) {
		return id
	}
	return id + "@" + q.host
}

// possibleID matches a word that may be a task's id or a pane's, with the
// character before it and any suffix that makes it something else.
var possibleID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(^|[ (=\"`])(%\\d+|[0-9a-f]{8})\\b[@/-]?") })

// message qualifies the ids in a sentence of cuemux's own.
func (q qualifier) message(text string) string {
	return possibleID().ReplaceAllStringFunc(text, func(match string) string {
		id := possibleID().FindStringSubmatch(match)[2]
		if !strings.HasSuffix(match, id) {
			return match
		}
		if id[0] != '%' {
			if _, err := q.tasks.Find(id); err != nil {
				return match
			}
		}
		return q.id(match)
	})
}

// blocks qualifies a JSON result and the notes after it. A task's reply is text,
// and has been through [qualified].
func (q qualifier) blocks(blocks []string) []string {
	for i, block := range blocks {
		if i > 0 {
			blocks[i] = q.message(block)
		} else if json.Valid([]byte(block)) {
			blocks[i] = q.json(block)
		}
	}
	return blocks
}

// json replaces strings in place, which keeps the order of the fields.
func (q qualifier) json(text string) string {
	var out strings.Builder
	decoder := json.NewDecoder(strings.NewReader(text))
	key, copied := "", 0
	for {
		before := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			return out.String() + text[copied:]
		}
		end := int(decoder.InputOffset())
		value, isString := token.(string)
		switch {
		case !isString:
		case strings.HasPrefix(text[end:], ":"):
			key = value
		default:
			if changed := q.field(key, value); changed != value {
				start := before + strings.IndexByte(text[before:], '"')
				out.WriteString(text[copied:start] + compactJSON(changed))
				copied = end
			}
		}
	}
}

func (q qualifier) field(key, value string) string {
	switch key {
	case "task_id", "taskId", "target", "pane":
		return q.id(value)
	case "note", "notes", "reason", "message", "error":
		return q.message(value)
	case "attach":
		return "cuemux attach @" + q.host
	}
	return value
}
