package tasks

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/prompts"
	"cuemux/store"
)

// Summary is a task in a list.
type Summary struct {
	ID, Project string
	// Command is the start of the command on one line, without its secrets.
	Command, Description string
	State                store.State
	Started              time.Time
	Elapsed              time.Duration
	OutputBytes          int64
	// Result is nil while the shell runs.
	Result  *store.Result
	Waiting prompts.Waiting
	// Live means that the shell or its Children still run. Only then is Pane set.
	Live     bool
	Children []string
	Pane     string

	elsewhere bool
}

// List returns, oldest first, the project's live tasks and those with an unread
// result, or with all, every task of every project.
func (ts *Tasks) List(ctx context.Context, all bool) []Summary {
	home, project := ts.config.Home, ts.config.Project
	if all {
		return ts.summarize(ctx, home.Find(""))
	}
	// A task leaves this list only when nothing of it runs and its result was read.
	summaries := ts.summarize(ctx, home.Tasks(store.Unread(project)))
	return slices.DeleteFunc(summaries, func(s Summary) bool {
		folder := store.Task{Home: home, ID: s.ID}
		if s.Live || s.Project != project {
			return s.Project != project && s.Project != ""
		}
		position := folder.Position()
		read := position.Done && position.Offset+int64(len(position.Draft)) >= s.OutputBytes
		if read {
			folder.Leave(store.Unread(project))
		}
		return read
	})
}

// summarize describes the folders' tasks and this process's live ones, which a
// full disk may have left without a folder. A live task is asked once and then
// followed, so a list costs no call for it.
func (ts *Tasks) summarize(ctx context.Context, folders []store.Task) []Summary {
	var tasks, unwatched []*Task
	followed := map[string]bool{}
	ts.mu.Lock()
	for id, t := range ts.live {
		if !t.isOver() { // an ended one stays in live for a moment
			tasks, followed[id] = append(tasks, t), true
		}
	}
	ts.mu.Unlock()
	folders = slices.DeleteFunc(folders, func(folder store.Task) bool { return followed[folder.ID] })
	for _, folder := range folders {
		if t, err := ts.load(folder); err == nil {
			unwatched = append(unwatched, t)
		}
	}
	ts.refreshStatus(ctx, unwatched)

	summaries := make([]Summary, 0, len(tasks)+len(unwatched))
	for _, t := range append(tasks, unwatched...) {
		summaries = append(summaries, t.Summary())
	}
	slices.SortFunc(summaries, func(a, b Summary) int { return a.Started.Compare(b.Started) })
	return summaries
}

// refreshStatus asks each task for its status, and watches the live ones. A stopped runner holds up the list only briefly.
func (ts *Tasks) refreshStatus(ctx context.Context, tasks []*Task) {
	var asking sync.WaitGroup
	slots := make(chan struct{}, 16)
	for _, t := range tasks {
		slots <- struct{}{}
		asking.Go(func() {
			defer func() { <-slots }()
			ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
			defer cancel()
			if status, err := t.Status(ctx, noWait); err == nil && status.Live {
				t.Watch()
			}
		})
	}
	asking.Wait()
}

// Summary returns the latest state that this process has heard of, without asking. See [Task.Watch].
func (t *Task) Summary() Summary {
	status := t.last()
	s := Summary{
		ID: t.record.ID, Project: t.record.Project, Command: t.shown(), Description: t.record.Description,
		State: stateOf(status), Started: t.record.Started, Elapsed: t.elapsed(status), OutputBytes: status.Size,
		Result: status.Result, Waiting: status.Waiting, Live: status.Live, Children: status.Children,
	}
	if s.elsewhere = t.isElsewhere(); s.Live && !s.elsewhere {
		s.Pane = t.pane()
	}
	return s
}

func showCommand(command string) string {
	return prompts.Printable(strings.ReplaceAll(strings.TrimSpace(shellcmd.Redact(command)), "\n", " ⏎ "), 200)
}
