package cli

import (
	"github.com/spf13/cobra"

	"cuemux/orchestrator/workers"
)

// workerCommand is what a tab of tabs_spawn starts with.
func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    workers.WorkerMode + " PIPE",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(_ *cobra.Command, args []string) error { return workers.RunWorker(args[0]) },
	}
}
