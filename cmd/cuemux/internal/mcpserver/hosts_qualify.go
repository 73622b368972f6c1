package mcpserver

import (
	"context"
	"regexp"
	"slices"
	"strings"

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
	if id == "" || id == "none" {
		return id
	}
	return id + "@" + q.host
}

// possibleID matches a word that may be a task's id or a pane's, with the
// character before it and any suffix that makes it something else.
var possibleID = regexp.MustCompile("(^|[ (=\"`])(%\\d+|[0-9a-f]{8})\\b[@/-]?")

// message qualifies the ids in a sentence of cuemux's own.
func (q qualifier) message(text string) string {
	return possibleID.ReplaceAllStringFunc(text, func(match string) string {
		id := possibleID.FindStringSubmatch(match)[2]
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
