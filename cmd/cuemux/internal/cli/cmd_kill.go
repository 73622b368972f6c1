package cli

import (
	"context"
	"errors"
	"math"

	"github.com/spf13/cobra"
)

func killCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "kill ID...",
		Short:             "End a task and all that it started",
		Long:              "End a task's whole process tree, with SIGTERM and then SIGKILL. Its output is kept.",
		Example:           "  cuemux kill 3fa9",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completing(math.MaxInt, taskIDs(false)),
		RunE: onTasks(func(ctx context.Context, w workplace, ids []string) (failures error) {
			for _, id := range ids {
				task, err := w.tasks.Find(id)
				if err == nil {
					err = task.Kill(ctx)
				}
				failures = errors.Join(failures, err)
			}
			return failures
		}),
	}
}
