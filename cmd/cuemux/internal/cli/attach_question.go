package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/hosts"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// findQuestion returns the id of the task or tab that most needs the person, or "".
// It looks at the project's tasks first. Then come all other projects' tasks, since a
// notice may have been about any of them, then the workers, and last the hosts.
func (a attacher) findQuestion(ctx context.Context, projectTasks []api.Summary) string {
	if id := askingTask(projectTasks); id != "" {
		return id
	}
	if id := askingTask(a.recentTasks(ctx, "")); id != "" {
		return id
	}
	tabs, _, _ := api.Do(ctx, a.local, personsCall, &api.ListTabs{Backend: api.Tmux}) // without tmux there are none
	// A pane with ssh may only be showing a host's question, so the host comes first.
	direct := slices.DeleteFunc(slices.Clone(tabs), func(tab api.Tab) bool { return tab.Runtime == api.RuntimeSSH && !a.onlyHere })
	if id := blockedTab(direct); id != "" || a.onlyHere {
		return id
	}
	return cmp.Or(questionOnHosts(ctx, a.machines), blockedTab(tabs))
}

// questionOnHosts returns as soon as one host has a question. When none has, it
// names the hosts that could not be asked, since the question may be there.
func questionOnHosts(ctx context.Context, set *hosts.Set) string {
	ctx, found := context.WithCancel(ctx)
	defer found()
	ask := func(ctx context.Context, host *hosts.Host) (string, error) {
		id, err := questionOnHost(ctx, host)
		if id != "" {
			found()
		}
		return id, err
	}
	var failures []string
	for _, answer := range hosts.Each(ctx, set, set.ListPatience(), ask) {
		if answer.Value != "" {
			return answer.Value
		} else if answer.Err != nil {
			failures = append(failures, fmt.Sprintf("%v; if it has a question, use `cuemux attach @%s`", answer.Err, answer.Host))
		}
	}
	printNotes(failures)
	return ""
}

func questionOnHost(ctx context.Context, host *hosts.Host) (string, error) {
	list, _, err := api.Do(ctx, host, personsCall, &api.ListTasks{Scope: api.Recent})
	if id := askingTask(list.Tasks); id != "" || err != nil {
		return id, err
	}
	tabs, _, err := api.Do(ctx, host, personsCall, &api.ListTabs{})
	return blockedTab(tabs), err
}

// askingTask returns the newest task with the most urgent kind of question, or "".
func askingTask(tasks []api.Summary) string {
	for _, kind := range []prompts.Waiting{prompts.Approval, prompts.Password, prompts.Confirm} {
		for _, task := range slices.Backward(tasks) {
			if task.Live && task.Waiting == kind {
				return string(task.ID)
			}
		}
	}
	return ""
}

func blockedTab(tabs []api.Tab) string {
	for _, tab := range tabs {
		if tab.State == agents.Blocked && !tab.Self {
			return string(tab.Target)
		}
	}
	return ""
}
