package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/dashboard"
)

func watchCommand() *cobra.Command {
	var all, transcript bool
	command := &cobra.Command{
		Use:   "watch",
		Short: "Show a dashboard of commands and agents",
		Long: `Show the project's tasks and the agents in other tabs, those that need you first, with a live
preview. Enter goes to one, and the last line names the other keys. t changes to the transcript:
every command with its output, in one view that scrolls.`,
		Example: `  cuemux watch
  cuemux watch --transcript
  cuemux watch --all`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: inWorkplace(func(ctx context.Context, w workplace, _ []string) error {
			return watch(ctx, w, all, transcript)
		}),
	}
	command.Flags().BoolVarP(&all, "all", "a", false, "show the tasks of every project")
	command.Flags().BoolVarP(&transcript, "transcript", "t", false, "start with the transcript")
	return command
}

func watch(ctx context.Context, w workplace, all, transcript bool) error {
	if !onTerminal() {
		return errors.New("watch needs a terminal; use `cuemux ls` in a script, and ssh with -t")
	}
	options := dashboard.Options{Local: w.local, Version: w.version, Transcript: transcript}
	if !all {
		options.Project = w.NearestProject()
	}
	return dashboard.Run(ctx, options)
}
