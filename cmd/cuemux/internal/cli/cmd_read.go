package cli

import (
	"context"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/mcpserver"
)

func readCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "read ID",
		Short:             "Read or search a task's output, with line numbers",
		Long:              "Print a page of a task's output, as the zsh_read tool does. It marks nothing as read.",
		Example:           "  cuemux read 3fa9 --grep FAIL --context 3\n  cuemux read 3fa9 --from-line -50",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completing(1, taskIDs(true)),
	}
	read := newToolFace(command, mcpserver.Read,
		toolFlag{"from_line", "start at line `N`; a negative one counts from the end"},
		toolFlag{"lines", "print `N` lines (default 200)"},
		toolFlag{"grep", "only the lines that match this `regex`"},
		toolFlag{"context", "and `N` lines round each"},
		toolFlag{"offset", "skip `N` bytes of the first line"})
	command.RunE = inWorkplace(func(ctx context.Context, w workplace, args []string) error {
		read.args["task_id"] = args[0]
		_, err := read.call(ctx, w)
		return err
	})
	return command
}
