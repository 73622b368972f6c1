package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/mcpserver"
	"cuemux/orchestrator"
)

func serveCommand() *cobra.Command {
	var options mcpserver.Options
	var backend string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Speak MCP on standard input and output",
		Example: `  cuemux serve
  cuemux serve --tools zsh,repl
  cuemux serve --read-only`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if options.Config, err = orchestrator.LoadConfig(); err != nil {
				return err
			}
			if backend != "" {
				if options.Config.Backend, err = orchestrator.ParseBackend(backend); err != nil {
					return err
				}
			}
			options.Version = command.Root().Version
			ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			return mcpserver.Serve(ctx, options, os.Stdin, os.Stdout, os.Stderr)
		},
	}
	toolFlags(command, &options)
	command.Flags().StringVar(&backend, "backend", "", "where commands run: auto, tmux or pty (default auto)")
	return command
}

func toolFlags(command *cobra.Command, options *mcpserver.Options) {
	command.Flags().StringSliceVar(&options.Groups, "tools", nil, "offer only these groups of tools: zsh, repl, tabs")
	command.Flags().BoolVar(&options.ReadOnly, "read-only", false, "offer only the tools that change nothing")
}
