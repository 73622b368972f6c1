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

// workplace is what a command works with: the same parts that the MCP tools use.
type workplace struct {
	orchestrator.Config
	app       *app.App
	tasks     *orchestrator.Tasks
	conductor *conductor.Conductor
	version   string
}

func openWorkplace() (workplace, error) {
	config, err := orchestrator.LoadConfig()
	if err != nil {
		return workplace{}, err
	}
	a := app.ForCommand(config)
	return workplace{Config: config, app: a, tasks: a.Tasks, conductor: a.Conductor}, nil
}

// onTasks makes a command's body of a function that needs a workplace.
func onTasks(do func(ctx context.Context, w workplace, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		w, err := openWorkplace()
		if err != nil {
			return err
		}
		defer w.app.Close()
		w.version = command.Root().Version
		printNotes(w.Problems)
		return do(command.Context(), w, args)
	}
}

// completing returns a shell completion for a command's first arguments, up to most.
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
