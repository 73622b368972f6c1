package tasks

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/prompts"
	"cuemux/store"
)

// List carries out [api.ListTasks].
func (ts *Tasks) List(ctx context.Context, request api.ListTasks) api.TaskList {
	list := api.TaskList{Project: cmp.Or(request.Project, ts.config.Project)}
	switch request.Scope {
	case api.Unread:
		list.Tasks = ts.unread(ctx)
	case api.Recent:
		list.Tasks = ts.recentOrNear(ctx, list.Project, request)
	case api.RecentEverywhere:
		list.Tasks = ts.recentOrNear(ctx, "", request)
	case api.Kept:
		list.Tasks = ts.summarize(ctx, ts.config.Home.Find(""))
	}
	if request.MostFinished > 0 {
		finished := 0
		for i, task := range slices.Backward(list.Tasks) {
			if !task.Live {
				finished++
			}
			if !task.Live && finished > request.MostFinished {
				list.Tasks[i].ID = ""
				list.Omitted++
			}
		}
		list.Tasks = slices.DeleteFunc(list.Tasks, func(task api.Summary) bool { return task.ID == "" })
	}
	return list
}

func (ts *Tasks) recentOrNear(ctx context.Context, project string, request api.ListTasks) []api.Summary {
	if request.Reach <= 0 {
		return ts.overview(ctx, project)
	}
	folders := ts.config.Home.Near(project, request.Near, request.Reach)
	isNear := map[api.Ref]bool{}
	for _, folder := range folders {
		isNear[api.RefTo(folder.ID, ts.config.Host)] = true
	}
	return slices.DeleteFunc(ts.summarize(ctx, folders), func(s api.Summary) bool { return !isNear[s.ID] })
}

// unread returns, oldest first, the project's live tasks and those with an unread result.
func (ts *Tasks) unread(ctx context.Context) []api.Summary {
	home, project := ts.config.Home, ts.config.Project
	// A task leaves this list only when nothing of it runs and its result was read.
	summaries := ts.summarize(ctx, home.Tasks(store.Unread(project)))
	return slices.DeleteFunc(summaries, func(s api.Summary) bool {
		id, _ := s.ID.Split()
		folder := store.Task{Home: home, ID: id}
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
func (ts *Tasks) summarize(ctx context.Context, folders []store.Task) []api.Summary {
	var tasks, unwatched []*Task
	followed := map[string]bool{}
	ts.adoptUnlisted("")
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

	summaries := make([]api.Summary, 0, len(tasks)+len(unwatched))
	for _, t := range append(tasks, unwatched...) {
		summaries = append(summaries, t.Summary())
	}
	slices.SortFunc(summaries, func(a, b api.Summary) int { return a.Started.Compare(b.Started) })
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
func (t *Task) Summary() api.Summary {
	status := t.last()
	s := api.Summary{
		ID: t.Ref(), Project: t.record.Project, Command: t.shown(), Description: t.record.Description,
		State: stateOf(status), Started: t.record.Started, Elapsed: t.elapsed(status), OutputBytes: status.Size,
		Result: status.Result, Waiting: status.Waiting, Live: status.Live, Children: status.Children,
	}
	if s.Elsewhere = t.isElsewhere(); s.Live && !s.Elsewhere {
		s.Pane = t.pane()
	}
	return s
}

func showCommand(command string) string {
	return prompts.Printable(strings.ReplaceAll(strings.TrimSpace(shellcmd.Redact(command)), "\n", " ⏎ "), 200)
}
