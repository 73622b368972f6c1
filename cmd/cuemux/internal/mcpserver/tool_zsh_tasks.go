package mcpserver

import (
	"context"
	"math"

	"cuemux/orchestrator"
	"cuemux/prompts"
	"cuemux/store"
)

// maxFinishedListed keeps a week of tasks from filling the model's context.
const maxFinishedListed = 100

type tasksArgs struct {
	All bool `arg:"all" help:"Also finished tasks and other projects'"`
}

type listedTask struct {
	TaskID      string          `json:"task_id"`
	Command     string          `json:"command"`
	Status      store.State     `json:"status"`
	Elapsed     float64         `json:"elapsed_seconds"`
	OutputBytes int64           `json:"output_bytes"`
	Description string          `json:"description,omitempty"`
	Waiting     prompts.Waiting `json:"waiting,omitempty"`
	ExitCode    *int            `json:"exit_code,omitempty"`
	Pane        string          `json:"pane,omitempty"`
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
	run: func(ctx context.Context, s *services, args tasksArgs) (any, error) {
		summaries := s.tasks.List(ctx, args.All)
		surplus := -maxFinishedListed
		for _, task := range summaries {
			if !task.Live {
				surplus++
			}
		}
		return listTasks(summaries, s.config.Project, surplus), nil
	},
}

// TaskList returns all the tasks as zsh_tasks words them, naming any project but the given one.
func TaskList(summaries []orchestrator.Summary, project string) any {
	return listTasks(summaries, project, 0)
}

// listTasks leaves out the first so many finished tasks.
func listTasks(summaries []orchestrator.Summary, project string, surplus int) tasksResult {
	result := tasksResult{Tasks: make([]listedTask, 0, len(summaries))}
	for _, task := range summaries {
		if !task.Live && result.Omitted < surplus {
			result.Omitted++
			continue
		}
		if task.Project == project {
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
