package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/install"
	"cuemux/orchestrator/config"
)

func uninstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "uninstall " + strings.Join(install.Names(), "|"),
		Short: "Take back what install set up",
		Long: `Take cuemux's server, hooks, shell prefix, approvals and skill out of a coding agent's settings.

Your other settings and comments stay, and so do the binary and the state folder.`,
		Example:   "  cuemux uninstall claude",
		ValidArgs: install.Names(),
		Args:      oneClient,
		RunE: func(_ *cobra.Command, args []string) error {
			client, err := install.Find(args[0])
			if err != nil {
				return err
			}
			cfg, err := config.Load()
			if err != nil {
				return err
			}
			report, err := client.Uninstall(cfg.Home)
			printReport(client, report)
			return err
		},
	}
}
