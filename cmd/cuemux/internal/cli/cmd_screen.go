package cli

import (
	"context"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/mcpserver"
)

func screenCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "screen ID",
		Short:             "Print a task's screen",
		Long:              "Print the screen as a person sees it, as zsh_poll with screen does. «Yes» marks highlighted text, and ‸ the cursor.",
		Example:           "  cuemux screen 3fa9",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completing(1, taskIDs(false)),
	}
	poll := newToolFace(command, mcpserver.Poll)
	command.RunE = inWorkplace(func(ctx context.Context, w workplace, args []string) error {
		poll.args["task_id"], poll.args["screen"] = args[0], true
		_, err := poll.call(ctx, w)
		return err
	})
	return command
}
