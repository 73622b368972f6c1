package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"cuemux/orchestrator/hosts"
)

// linkCommand is what hosts/bootstrap.sh starts on a host.
func linkCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "link",
		Short:  "Carry out the calls of a cuemux on another machine",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			// A write to a dropped link must fail, not end the process before it has saved its journal.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return hosts.Serve(ctx, command.Root().Version, os.Stdin, os.Stdout)
		},
	}
}
