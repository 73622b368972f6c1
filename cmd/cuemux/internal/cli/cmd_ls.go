package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/cmd/cuemux/internal/mcpserver"
	"cuemux/orchestrator/api"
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
		RunE: inWorkplace(func(ctx context.Context, w workplace, _ []string) error {
			here, there := &api.ListTasks{Scope: api.Kept}, &api.ListTasks{Scope: api.Kept}
			if !all {
				here, there = api.RecentTasks(w.NearestProject()), &api.ListTasks{Scope: api.Recent}
			}
			list, err := ask(ctx, w, here)
			if err != nil {
				return err
			}
			list.Project = here.Project
			if !local {
				remote, failures := askHosts(ctx, w, there)
				for _, theirs := range remote {
					list.Tasks = append(list.Tasks, theirs.Tasks...)
				}
				defer printNotes(failures)
			}
			if asJSON {
				return printJSON(mcpserver.TaskList(list))
			}
			return printTasks(list.Tasks, list.Project == "")
		}),
	}
	command.Flags().BoolVarP(&all, "all", "a", false, "every task that is kept, of every project")
	command.Flags().BoolVar(&local, "local", false, "leave out the hosts")
	command.Flags().BoolVar(&asJSON, "json", false, "print what the zsh_tasks tool would")
	return command
}

func printTasks(tasks []api.Summary, withProject bool) error {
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
		rows = append(rows, cells(string(task.ID), display.OfTask(task).String(), prompts.Duration(task.Elapsed),
			display.Ago(task.Started), display.Folder(task.Project), what))
	}
	return printTable(cells("ID", "STATE", "TIME", "STARTED", "PROJECT", "COMMAND"), rows)
}
