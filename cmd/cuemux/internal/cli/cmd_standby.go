package cli

import (
	"github.com/spf13/cobra"

	"cuemux/orchestrator"
	"cuemux/orchestrator/config"
	"cuemux/panes/pool"
)

// standbyCommand keeps runners ready for a series of `cuemux run`; see [pool.Pool.Lend].
func standbyCommand() *cobra.Command {
	return &cobra.Command{
		Use:    pool.StandbyMode + " PROJECT SOCKET",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			c, err := config.Load()
			if err != nil {
				return err
			}
			c.Project, c.StandsBy = args[0], true
			local := orchestrator.New(c)
			defer local.Close()
			return local.Tasks.StandBy(command.Context(), args[1])
		},
	}
}
