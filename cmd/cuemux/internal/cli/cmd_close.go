package cli

import (
	"context"

	"github.com/spf13/cobra"

	"cuemux/orchestrator/api"
)

func closeCommand() *cobra.Command {
	return ending(api.Close{}, &cobra.Command{
		Use:     "close WORKER...",
		Short:   "Stop workers, and keep their branches",
		Long:    `Stop each worker. Its worktree is removed unless it is in use or holds work that is not committed.`,
		Example: "  cuemux close fix-login",
	})
}

func mergeCommand() *cobra.Command {
	return ending(api.Close{Merge: true}, &cobra.Command{
		Use:   "merge WORKER...",
		Short: "Merge workers' branches, and clean up",
		Long: `Merge each worker's branch into its base with your own git, hooks and settings. Then stop the
worker, and remove its worktree and branch. Where the merge cannot be made, nothing changes.`,
		Example: "  cuemux diff fix-login\n  cuemux merge fix-login",
	})
}

// ending gives close or merge its arguments, its flag and its body, which makes the request for each worker.
func ending(request api.Close, command *cobra.Command) *cobra.Command {
	command.Args, command.ValidArgsFunction = cobra.MinimumNArgs(1), completing(100, workerLabels)
	command.RunE = inWorkplace(func(ctx context.Context, w workplace, names []string) error {
		return forEach(names, func(name string) error {
			one := request
			one.Target = name
			ended, err := ask(ctx, w, &one)
			if err == nil {
				printLines(ended.Reason)
			}
			return err
		})
	})
	command.Flags().BoolVar(&request.DiscardIgnored, "discard-ignored", false, "let ignored files go with the worktree")
	return command
}
