package tasks

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/prompts/excerpt"
)

// news follows the tasks that replies have left running, for what a later reply
// should mention: new errors in their logs, and children that have died.
type news struct {
	mu       sync.Mutex // guards followed and all that it leads to
	followed []*followed
}

type followed struct {
	task *Task
	// thread is the conversation that knows of it.
	thread string
	// searched is the offset up to which its log is known.
	searched int64
	// shapes holds the errors that were mentioned, so that a repeated one is mentioned only once.
	shapes map[uint64]bool
	// deaths counts those of Status.Died that were mentioned.
	deaths int
}

// follow records that a reply has shown the task as far as this status.
func (n *news) follow(t *Task, caller api.Caller, status runner.Status) {
	if !status.Live && len(status.Died) == 0 {
		return
	}
	t = t.Watch()
	n.mu.Lock()
	defer n.mu.Unlock()
	at := slices.IndexFunc(n.followed, func(f *followed) bool { return f.task.record.ID == t.record.ID })
	if at < 0 {
		at, n.followed = len(n.followed), append(n.followed, &followed{task: t, shapes: map[uint64]bool{}})
	}
	n.followed[at].thread, n.followed[at].searched = caller.Thread, status.Size
}

// take returns at most one note for each task, and a few in all. Any others wait for the next reply.
func (n *news) take(ctx context.Context, caller api.Caller) (notes []string) {
	const mostNotes, fewTasks = 3, 16
	n.mu.Lock()
	defer n.mu.Unlock()
	few := len(n.followed) <= fewTasks
	n.followed = slices.DeleteFunc(n.followed, func(f *followed) bool {
		status := f.task.last()
		if f.thread != caller.Thread || len(notes) == mostNotes {
			return !status.Live && len(status.Died) == f.deaths
		}
		var remarks []string
		if died := status.Died[min(f.deaths, len(status.Died)):]; len(died) > 0 {
			remarks, f.deaths = append(remarks, "has lost its child "+someOf(died)), len(status.Died)
		}
		// A status lags behind the output, so with few tasks each log is read even if its status shows
		// no growth. An ended task is skipped, since its end has a note of its own.
		if status.Live && (few || status.Size > f.searched) || len(remarks) > 0 {
			if failure := f.newError(); failure != "" {
				remarks = append(remarks, "has logged "+failure)
			}
		}
		if len(remarks) > 0 {
			remark := fmt.Sprintf("task %s (%s) %s", f.task.Ref(), prompts.Printable(f.task.shown(), 40), strings.Join(remarks, ", and "))
			notes = append(notes, advice.Note(ctx, remark, "%s gives its output", advice.Poll))
		}
		return !status.Live
	})
	return notes
}

// newError describes the unread errors since the last look, or returns "".
func (f *followed) newError() string {
	const mostSearched, mostShapes = 128 << 10, 1000
	log := f.task.folder.Log(nil)
	size := log.Size()
	if size <= f.searched {
		return ""
	}
	read := f.task.currentPosition()
	from := max(f.searched, read.Offset+int64(len(read.Draft)), size-mostSearched)
	text := log.Bytes(from, size)
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	f.searched = from + int64(len(text))
	found, count := "", 0
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if shape, isError := excerpt.AsError(line); isError && !f.shapes[shape] && len(f.shapes) < mostShapes {
			f.shapes[shape], count = true, count+1
			if found == "" || strings.HasPrefix(found, "Traceback") { // that line alone does not name the error
				found = line
			}
		}
	}
	switch count {
	case 0:
		return ""
	case 1:
		return "a new error: " + prompts.Printable(found, 120)
	}
	return "new errors, such as: " + prompts.Printable(found, 120)
}
