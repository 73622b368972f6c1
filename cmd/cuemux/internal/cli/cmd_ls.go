package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/cmd/cuemux/internal/hosts"
	"cuemux/cmd/cuemux/internal/mcpserver"
	"cuemux/orchestrator"
	"cuemux/prompts"
)

func lsCommand() *cobra.Command {
	var all, local, asJSON bool
	command := &cobra.Command{
		Use:   "ls",
		Short: "List running and recent commands",
		Long: `List the project's last finished tasks, and then its live ones. The project is the nearest
folder, from this one up, in which commands have run; without one, all projects are listed.
The tasks of each host follow, as ID@host.`,
		Example: `  cuemux ls
  cuemux ls --json | jq -r '.tasks[] | select(.waiting) | .task_id'`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: onHosts(func(ctx context.Context, w workplace, set *hosts.Set, _ []string) error {
			var tasks []orchestrator.Summary
			project := ""
			if all {
				tasks = w.tasks.List(ctx, true)
			} else {
				project = w.NearestProject()
				tasks = w.tasks.Overview(ctx, project)
			}
			if !local {
				remote, failures := tasksOnHosts(ctx, set, all)
				tasks = append(tasks, remote...)
				defer printNotes(failures)
			}
			if asJSON {
				return printJSON(mcpserver.TaskList(tasks, project))
			}
			return printTasks(tasks, project == "")
		}),
	}
	command.Flags().BoolVarP(&all, "all", "a", false, "every task that is kept, of every project")
	command.Flags().BoolVar(&local, "local", false, "leave out the hosts")
	command.Flags().BoolVar(&asJSON, "json", false, "print what the zsh_tasks tool would")
	return command
}

func printTasks(tasks []orchestrator.Summary, withProject bool) error {
	const projectColumn = 4
	if len(tasks) == 0 {
		fmt.Fprintln(os.Stderr, "No tasks. Your agent's commands show here, and so does: cuemux run -- echo hello")
		return nil
	}
	cells := func(all ...string) []string {
		if withProject {
			return all
		}
		return slices.Delete(all, projectColumn, projectColumn+1)
	}
	var rows [][]string
	for _, task := range tasks {
		what := task.Command
		if task.Description != "" {
			what += display.Faint.On("  # " + display.Text(task.Description))
		}
		rows = append(rows, cells(task.ID, display.OfTask(task).String(), prompts.Duration(task.Elapsed),
			display.Ago(task.Started), display.Folder(task.Project), what))
	}
	return printTable(cells("ID", "STATE", "TIME", "STARTED", "PROJECT", "COMMAND"), rows)
}
