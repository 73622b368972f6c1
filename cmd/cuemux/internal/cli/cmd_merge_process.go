package cli

import (
	"os"

	"github.com/spf13/cobra"

	"cuemux/orchestrator/workers"
)

// mergeProcessCommand makes a merge for another cuemux, which may die meanwhile.
func mergeProcessCommand() *cobra.Command {
	return &cobra.Command{
		Use:    workers.MergeMode,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return workers.ServeMerge(cmd.Context(), os.Stdin, os.Stdout)
		},
	}
}
