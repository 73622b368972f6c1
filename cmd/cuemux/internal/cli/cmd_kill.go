package cli

import (
	"context"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"cuemux/orchestrator/api"
)

func killCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "kill ID...",
		Short:             "End a task and all that it started",
		Long:              "End a task's whole process tree, with SIGTERM and then SIGKILL. Its output is kept.",
		Example:           "  cuemux kill 3fa9\n  cuemux kill 3fa9@build",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completing(math.MaxInt, taskIDs(false)),
		RunE: inWorkplace(func(ctx context.Context, w workplace, ids []string) (failures error) {
			for _, id := range ids {
				_, err := ask(ctx, w, &api.Kill{OnTask: api.OnTask{Task: id}})
				failures = errors.Join(failures, err)
			}
			return failures
		}),
	}
}
