package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"cuemux/orchestrator/guard"
)

// recheckCommand is what a runner starts once a person has approved its command.
func recheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:    guard.RecheckMode,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := guard.Recheck(os.Stdin); err != nil {
				fmt.Println(err)
				return exitStatus(1)
			}
			return nil
		},
	}
}
