package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"cuemux/cmd/cuemux/internal/hosts"
	"cuemux/orchestrator"
)

func logsCommand() *cobra.Command {
	var tail orchestrator.Tail
	command := &cobra.Command{
		Use:   "logs ID",
		Short: "Print a task's output",
		Long:  "Print a task's output, without escape codes. The agent still gets all that it has not read.",
		Example: `  cuemux logs 3fa9
  cuemux logs -f -n 20 3fa9@build`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completing(1, taskIDs(true)),
		RunE: onHosts(func(ctx context.Context, _ workplace, set *hosts.Set, args []string) error {
			task, err := set.Find(args[0])
			if err != nil {
				return err
			}
			if _, host := hosts.SplitID(args[0]); host == "" || !term.IsTerminal(int(os.Stdout.Fd())) {
				return task.CopyLog(ctx, os.Stdout, tail)
			}
			inert := transform.NewWriter(os.Stdout, runes.Remove(runes.Predicate(hosts.IsControl)))
			defer inert.Close()
			return task.CopyLog(ctx, inert, tail)
		}),
	}
	command.Flags().BoolVarP(&tail.Follow, "follow", "f", false, "go on until the task ends")
	command.Flags().Int64VarP(&tail.Lines, "lines", "n", -1, "start with the last `N` lines; -1 means all")
	return command
}
