package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"cuemux/orchestrator"
)

func logsCommand() *cobra.Command {
	var tail orchestrator.Tail
	command := &cobra.Command{
		Use:   "logs ID",
		Short: "Print a task's output",
		Long:  "Print a task's output, without escape codes. The agent still gets all that it has not read.",
		Example: `  cuemux logs 3fa9
  cuemux logs -f -n 20 3fa9`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completing(1, taskIDs(true)),
		RunE: onTask(func(ctx context.Context, task *orchestrator.Task, _ []string) error {
			return task.CopyLog(ctx, os.Stdout, tail)
		}),
	}
	command.Flags().BoolVarP(&tail.Follow, "follow", "f", false, "go on until the task ends")
	command.Flags().Int64VarP(&tail.Lines, "lines", "n", -1, "start with the last `N` lines; -1 means all")
	return command
}
