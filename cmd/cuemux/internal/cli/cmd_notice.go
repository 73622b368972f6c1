package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"cuemux/orchestrator/notify/notice"
	"cuemux/panes/pool"
)

// noticeCommand is what a runner starts when a prompt has been left open.
func noticeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    pool.NoticeMode + " ID KIND NUMBER",
		Hidden: true,
		Args:   cobra.MinimumNArgs(3),
		RunE: inWorkplace(func(ctx context.Context, w workplace, args []string) error {
			prompt, err := strconv.ParseUint(args[2], 10, 64)
			if err != nil {
				return err
			}
			task, err := w.local.Tasks.Find(args[0])
			if err != nil {
				return err
			}
			return notice.ForTask(ctx, notice.Here(w.Config), task, prompt)
		}),
	}
}
