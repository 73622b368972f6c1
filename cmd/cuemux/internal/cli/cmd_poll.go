package cli

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/mcpserver"
)

func pollCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "poll ID...",
		Short:             "Wait for a task, and print its new output and status",
		Long:              "Return when the task ends or asks, as the zsh_poll tool does. The output then counts as read; `cuemux logs` uses up nothing.",
		Example:           "  cuemux poll 3fa9 --wait 300\n  cuemux poll 3fa9 77b2 --all",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completing(math.MaxInt, taskIDs(true)),
	}
	poll := newToolFace(command, mcpserver.Poll, append([]toolFlag{
		{"wait", "the longest `time` to wait (default 30s)"},
		{"all", "wait for each task, not for the first"},
		{"timeout", "lengthen its deadline to this `time` from now, and wait so long"},
		{"full_output", "print the output from its start"},
	}, waitFlags...)...)
	command.RunE = inWorkplace(func(ctx context.Context, w workplace, ids []string) error {
		poll.args["task_id"] = ids[0]
		if len(ids) > 1 {
			var others []any
			for _, id := range ids[1:] {
				others = append(others, id)
			}
			poll.args["task_ids"] = others
		}
		_, err := poll.call(ctx, w)
		return err
	})
	return command
}
