package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/notice"
	"cuemux/panes/pool"
)

// noticeCommand is what a runner starts when a prompt has been left open.
func noticeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    pool.NoticeMode + " ID KIND NUMBER",
		Hidden: true,
		Args:   cobra.MinimumNArgs(3),
		RunE: onTasks(func(ctx context.Context, w workplace, args []string) error {
			prompt, err := strconv.ParseUint(args[2], 10, 64)
			if err != nil {
				return err
			}
			task, err := w.tasks.Find(args[0])
			if err != nil {
				return err
			}
			return notice.ForTask(ctx, w.Config, task, prompt)
		}),
	}
}
