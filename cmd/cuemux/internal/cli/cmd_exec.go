package cli

import (
	"context"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/mcpserver"
)

func execCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "exec PANE TEXT",
		Short: "Run a block in a REPL or shell, and print its result",
		Long: `Run TEXT in a task or tmux pane, and print the result of the execute_command tool, which is JSON.
A TEXT of "-" is read from standard input.`,
		Example:           "  cuemux exec 3fa9 'print(6 * 7)'\n  cuemux exec %3 - < query.sql",
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: completing(1, taskIDs(false)),
	}
	execute := newToolFace(command, mcpserver.Execute,
		toolFlag{"timeout", "the longest `time` to wait; the command goes on after it (default 30s)"},
		toolFlag{"max_lines", "print at most `N` lines of output (default 200)"},
		toolFlag{"kind", "the `name` of the REPL's kind, if it is not found"})
	command.RunE = inWorkplace(func(ctx context.Context, w workplace, args []string) error {
		text, err := textArgument(args[1:])
		if err == nil {
			execute.args["pane"], execute.args["command"] = args[0], text
			_, err = execute.call(ctx, w)
		}
		return err
	})
	return command
}
