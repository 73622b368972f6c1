package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"cuemux/store"
)

func cleanCommand() *cobra.Command {
	var age seconds
	var all bool
	command := &cobra.Command{
		Use:   "clean",
		Short: "Remove finished tasks and their logs",
		Long: `Remove the finished tasks of every project, with their logs and checkpoints, so that they can no
longer be undone. Live tasks and the history of commands stay. Without --all, so do shell sessions
and results that no agent has read.`,
		Example: `  cuemux clean
  cuemux clean --older-than 1d`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: inWorkplace(func(ctx context.Context, w workplace, _ []string) error {
			w.local.Tasks.Memory() // opening the history records the finished tasks, before they go
			swept := w.local.Tasks.Sweep(ctx, store.Retention{Age: age.Duration, Bytes: math.MaxInt64, InUse: !all})
			_, err := fmt.Printf("Removed %s (%.1f MB).\n", count(swept.Tasks, "finished task"), float64(swept.Bytes)/(1<<20))
			return err
		}),
	}
	command.Flags().Var(&age, "older-than", "only those that ended so long ago: 90, 2h, 7d")
	command.Flags().BoolVar(&all, "all", false, "also shell sessions and unread results")
	return command
}
