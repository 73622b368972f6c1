package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/hosts"
)

func logsCommand() *cobra.Command {
	var tail api.Tail
	command := &cobra.Command{
		Use:   "logs ID",
		Short: "Print a task's output",
		Long:  "Print a task's output, without escape codes. The agent still gets all that it has not read.",
		Example: `  cuemux logs 3fa9
  cuemux logs -f -n 20 3fa9@build`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completing(1, taskIDs(true)),
		RunE: inWorkplace(func(ctx context.Context, w workplace, args []string) error {
			request := api.CopyLog{OnTask: api.OnTask{Task: args[0]}, Tail: tail, To: os.Stdout}
			if _, host := api.Ref(args[0]).Split(); host != "" && term.IsTerminal(int(os.Stdout.Fd())) {
				inert := transform.NewWriter(os.Stdout, runes.Remove(runes.Predicate(hosts.IsControl)))
				defer inert.Close()
				request.To = inert
			}
			_, err := ask(ctx, w, &request)
			return err
		}),
	}
	command.Flags().BoolVarP(&tail.Follow, "follow", "f", false, "go on until the task ends")
	command.Flags().Int64VarP(&tail.Lines, "lines", "n", -1, "start with the last `N` lines; -1 means all")
	return command
}
