package dashboard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
	"cuemux/prompts"
)

// section is a part of the list. They come in this order.
type section int

const (
	needsYou section = iota
	running
	agentTabs
	unreachable
	finished
)

// row is a task, an agent or an unreachable host, as it is shown. Its text is safe to print.
type row struct {
	// id is a task's id, or a tab's target.
	id      string
	section section
	state   display.State
	// title is the command or the agent, and detail what else is known of it.
	title, detail string
	// elapsed is 0 for an agent; usual is 0 unless it is known and the task runs.
	elapsed, usual time.Duration
	started        time.Time
	ago            string
	live           bool
	// pane is a live task's; backend is an agent's.
	pane    string
	backend api.Backend
	// host is "" for what is on this machine.
	host string
	// label, agent and project are a worker's.
	label, agent, project string
	isWorker, hasBranch   bool
	question              *api.Question
	// explanation is the preview of a row that has no terminal to open.
	explanation string
	// version changes when the preview may have. A task's is the size of its output.
	version int64
}

func (r row) isTask() bool  { return r.backend == "" && r.explanation == "" }
func (r row) isAgent() bool { return r.backend != "" }

func (r row) awaitsApproval() bool { return r.state.Word == string(prompts.Approval) }

func taskRow(task api.Summary, usual time.Duration, nameProject bool) row {
	r := row{
		id: string(task.ID), section: running, state: display.OfTask(task), title: task.Command,
		started: task.Started, elapsed: task.Elapsed, usual: usual, live: task.Live, pane: string(task.Pane), version: task.OutputBytes,
	}
	details := []string{task.Description, strings.Join(task.Children, ", ")}
	if nameProject {
		details = append([]string{filepath.Base(task.Project)}, details...)
	}
	r.detail = joined(details...)
	switch {
	case r.state.NeedsPerson():
		r.section = needsYou
	case !task.Live:
		r.section = finished
		if ended := task.Started.Add(task.Elapsed); time.Since(ended) >= time.Minute {
			r.ago = display.Ago(ended)
		}
	}
	if task.Result == nil { // so that the row changes only once a second
		r.elapsed = r.elapsed.Truncate(time.Second)
	}
	return r
}

func agentRows(tabs []api.Tab, listed time.Time) (rows []row) {
	for _, tab := range tabs {
		if !display.IsFollowed(tab) {
			continue
		}
		r := row{
			id: string(tab.Target), section: agentTabs, state: display.OfTab(tab.State), backend: tab.Backend,
			title: display.Text(cmp.Or(tab.Label, tab.Runtime)), version: listed.UnixNano(),
			label: tab.Label, project: tab.Project, isWorker: tab.Project != "", hasBranch: tab.Branch != "", question: tab.Question,
		}
		r.detail = detailOf(tab)
		if isGone(tab) {
			r.backend, r.explanation = "", display.Text(explainGone(tab))
		}
		if tab.IsAgent() && tab.Runtime != api.RuntimeSSH {
			r.agent = tab.Runtime
		}
		if r.state.NeedsPerson() {
			r.section = needsYou
		}
		rows = append(rows, r)
	}
	return rows
}

// detailOf returns an agent's question, or else its place, changes and task. It leaves out what the
// title already says, so that the rest fits a narrow terminal.
func detailOf(tab api.Tab) string {
	if tab.Question != nil {
		return joined(strings.Join(strings.Fields(tab.Question.Text), " "))
	}
	var runtime, place, changes string
	if tab.Label != "" && tab.Label != tab.Runtime {
		runtime = tab.Runtime
	}
	if tab.Branch == "" && tab.Task == "" {
		place = display.Folder(tab.Cwd)
	} else if tab.Branch != tab.Label {
		place = tab.Branch
	}
	if tab.Changes != nil {
		changes = tab.Changes.String()
	}
	return joined(runtime, place, changes, tab.Task)
}

func joined(parts ...string) string {
	return display.Text(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · "))
}

// merged joins tasks and agents in the order of the sections. An agent that runs as a task is listed only as that task.
func merged(tasks, agents []row) []row {
	rows := slices.Clone(tasks)
	for _, agent := range agents {
		if !slices.ContainsFunc(tasks, func(task row) bool { return task.pane == agent.id }) {
			rows = append(rows, agent)
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.section, b.section) })
	return rows
}
