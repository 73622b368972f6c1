package mcpserver

import (
	"context"
	"math"

	"cuemux/orchestrator/api"
	"cuemux/prompts"
	"cuemux/store"
)

// maxFinishedListed keeps a week of tasks from filling the model's context.
const maxFinishedListed = 100

type tasksArgs struct {
	hostArg
	All bool `arg:"all" help:"Also finished tasks and other projects'"`
}

type listedTask struct {
	TaskID      api.Ref         `json:"task_id"`
	Command     string          `json:"command"`
	Status      store.State     `json:"status"`
	Elapsed     float64         `json:"elapsed_seconds"`
	OutputBytes int64           `json:"output_bytes"`
	Description string          `json:"description,omitempty"`
	Waiting     prompts.Waiting `json:"waiting,omitempty"`
	ExitCode    *int            `json:"exit_code,omitempty"`
	Pane        api.Ref         `json:"pane,omitempty"`
	Children    []string        `json:"children,omitempty"`
	Project     string          `json:"project,omitempty"`
}

type tasksResult struct {
	Tasks []listedTask `json:"tasks"`
	Count int          `json:"count"`
	// Omitted counts the older finished tasks that are left out.
	Omitted int `json:"omitted,omitempty"`
}

var tasksTool = tool[tasksArgs]{
	name:        "zsh_tasks",
	description: "List this project's live tasks and unread results.",
	effect:      reads,
	run: func(ctx context.Context, c *call, args tasksArgs) (any, error) {
		request := api.ListTasks{Scope: api.Unread, MostFinished: maxFinishedListed}
		if args.All {
			request.Scope = api.Kept
		}
		list, err := ask(ctx, c, &request)
		if err != nil {
			return nil, err
		}
		return TaskList(list), nil
	},
}

// TaskList returns the result of zsh_tasks. A task names its project only if that is not the list's.
func TaskList(list api.TaskList) any {
	result := tasksResult{Tasks: make([]listedTask, 0, len(list.Tasks)), Omitted: list.Omitted}
	for _, task := range list.Tasks {
		if task.Project == list.Project {
			task.Project = ""
		}
		result.Tasks = append(result.Tasks, listedTask{
			TaskID: task.ID, Command: task.Command, Status: task.State, Elapsed: math.Round(task.Elapsed.Seconds()*10) / 10,
			OutputBytes: task.OutputBytes, Description: task.Description, Waiting: task.Waiting,
			ExitCode: exitCode(task.Result), Pane: task.Pane, Children: task.Children, Project: task.Project,
		})
	}
	result.Count = len(result.Tasks)
	return result
}
