package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/dashboard"
	"cuemux/orchestrator/config"
)

func firstWindowCommand() *cobra.Command {
	return &cobra.Command{
		Use:    config.FirstWindowMode,
		Hidden: true,
		RunE: inWorkplace(func(ctx context.Context, w workplace, _ []string) error {
			ended := make(chan error, 2)
			go func() { ended <- w.Tmux.RemoveSessionWhenIdle(ctx, os.Getenv("TMUX_PANE"), w.Limits.IdleSession) }()
			go func() {
				if err := dashboard.Run(ctx, dashboard.Options{Local: w.local, Version: w.version, Project: w.Project, FirstWindow: true}); err != nil {
					fmt.Println("The dashboard has failed; `cuemux watch` starts another:", err) // the session must still be removed
					return
				}
				ended <- nil
			}()
			return <-ended
		}),
	}
}
