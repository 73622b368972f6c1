package tasks

import (
	"context"
	"slices"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/panes/tmux"
	"cuemux/prompts"
	"cuemux/store"
)

// overview returns the latest finished tasks in the order of their ends, and then
// the live ones, oldest first: a project's, or with "" every project's. Its cost
// does not grow with the tasks that are kept, and it marks nothing as read.
func (ts *Tasks) overview(ctx context.Context, project string) []api.Summary {
	var tasks, unwatched []*Task
	for _, folder := range ts.config.Home.Current(project) {
		t := ts.known(folder.ID)
		if t == nil && folder.Intact() {
			if t, _ = ts.load(folder); t != nil && (project == "" || t.record.Project == project) {
				unwatched = append(unwatched, t)
			}
		}
		if t != nil && (project == "" || t.record.Project == project) {
			tasks = append(tasks, t)
		}
	}
	for _, t := range ts.adoptUnlisted("") {
		if !slices.Contains(tasks, t) && (project == "" || t.record.Project == project) {
			tasks = append(tasks, t)
		}
	}
	ts.refreshStatus(ctx, unwatched)
	var finished, live []api.Summary
	for _, t := range tasks {
		if s := t.Summary(); s.Live {
			live = append(live, s)
		} else {
			finished = append(finished, s)
			ts.recent.Add(t.record.ID, t)
		}
	}
	slices.SortFunc(finished, func(a, b api.Summary) int { return a.Started.Add(a.Elapsed).Compare(b.Started.Add(b.Elapsed)) })
	slices.SortFunc(live, func(a, b api.Summary) int { return a.Started.Compare(b.Started) })
	return append(finished[max(0, len(finished)-store.LatestCount):], live...)
}

// AwaitingApproval returns the id of a task, of any project, that waits for the person's approval, or "".
func (ts *Tasks) AwaitingApproval(ctx context.Context) string {
	for _, task := range ts.overview(ctx, "") {
		if task.Live && task.Waiting == prompts.Approval {
			return string(task.ID)
		}
	}
	return ""
}

// Usual returns how long the task's command usually takes, or 0 if that is not
// known. It never waits, so the first call gives 0.
func (t *Task) Usual() time.Duration {
	return t.tasks.history.memory.Usual(t.record.Project, t.folder.Command(t.record))
}

// Pane returns the tmux pane that shows the task now, or "".
func (t *Task) Pane(ctx context.Context) (server tmux.Server, pane string) {
	where := t.record.Runner
	if server.Socket = where.TmuxSocket; where.Pane == "" {
		return server, ""
	}
	panes, _ := server.Panes(ctx)
	for _, p := range panes {
		if id, _ := p.Task(); id == t.record.ID {
			return server, p.ID
		}
	}
	return server, ""
}
