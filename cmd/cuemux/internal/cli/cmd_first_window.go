package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"cuemux/orchestrator"
)

func firstWindowCommand() *cobra.Command {
	return &cobra.Command{
		Use:    orchestrator.FirstWindowMode,
		Hidden: true,
		RunE: func(command *cobra.Command, _ []string) error {
			config, err := orchestrator.LoadConfig()
			if err != nil {
				return err
			}
			fmt.Printf("cuemux runs the commands of %s in this session, each in a window of its own.\n", config.Project)
			return config.Tmux.RemoveSessionWhenIdle(command.Context(), os.Getenv("TMUX_PANE"), config.Limits.IdleSession)
		},
	}
}
