package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/app"
	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator"
	"cuemux/orchestrator/conductor"
)

// workplace is the same orchestrator that the MCP tools have.
type workplace struct {
	orchestrator.Config
	app       *app.App
	tasks     *orchestrator.Tasks
	conductor *conductor.Conductor
}

func openWorkplace() (workplace, error) {
	config, err := orchestrator.LoadConfig()
	if err != nil {
		return workplace{}, err
	}
	a := app.ForCommand(config)
	return workplace{config, a, a.Tasks, a.Conductor}, nil
}

// onTasks makes a command's body of a function that needs a workplace.
func onTasks(do func(ctx context.Context, w workplace, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		w, err := openWorkplace()
		if err != nil {
			return err
		}
		defer w.app.Close()
		printNotes(w.Problems)
		return do(command.Context(), w, args)
	}
}

// onTask is onTasks for a command whose first argument is a task's id.
func onTask(do func(ctx context.Context, task *orchestrator.Task, args []string) error) func(*cobra.Command, []string) error {
	return onTasks(func(ctx context.Context, w workplace, args []string) error {
		task, err := w.tasks.Find(args[0])
		if err != nil {
			return err
		}
		return do(ctx, task, args[1:])
	})
}

// completing completes a command's first so many arguments.
func completing(most int, offer func(context.Context, workplace) []cobra.Completion) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		w, err := openWorkplace()
		if err != nil || len(args) >= most {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		defer w.app.Close()
		offers := slices.DeleteFunc(offer(command.Context(), w), func(offer cobra.Completion) bool { return !strings.HasPrefix(offer, typed) })
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func taskIDs(finishedToo bool) func(context.Context, workplace) []cobra.Completion {
	return func(ctx context.Context, w workplace) (ids []cobra.Completion) {
		for _, task := range slices.Backward(w.tasks.Overview(ctx, w.NearestProject())) {
			if task.Live || finishedToo {
				ids = append(ids, cobra.CompletionWithDesc(task.ID, display.OfTask(task).Word+": "+task.Command))
			}
		}
		return ids
	}
}
