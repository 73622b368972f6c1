package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"cuemux/orchestrator/clients"
)

// wakeHookCommand is what the plugin's Stop hook runs. It prints the message that
// should wake the agent, or nothing.
func wakeHookCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "wake-hook",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: inWorkplace(func(ctx context.Context, w workplace, _ []string) error {
			fmt.Print(clients.AwaitAsHook(ctx, w.Home))
			return nil
		}),
	}
}
