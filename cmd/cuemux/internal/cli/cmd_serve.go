package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/install"
	"cuemux/cmd/cuemux/internal/mcpserver"
	"cuemux/orchestrator/config"
)

// serverGCPercent keeps an idle server's heap near 2.5 MB, where Go's default lets it reach 4.
const serverGCPercent = 60

// serverFlags are the flags of serve that install passes on.
type serverFlags struct {
	mcpserver.Options
	preset  config.Preset
	sandbox config.SandboxMode
	maxWait seconds
}

func (f *serverFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVar(&f.Groups, "tools", nil, "offer only these groups of tools: zsh, repl, tabs")
	flags.BoolVar(&f.ReadOnly, "read-only", false, "offer only the tools that change nothing")
	flags.Var(&f.maxWait, "max-wait", "the longest that a call waits, for a client that gives up early")
	flags.Func("preset", "the `name` of the default waits and deadline: agent, or classic for zsh-tool's (default agent)", func(text string) (err error) {
		f.preset, err = config.ParsePreset(text)
		return err
	})
	flags.Func("sandbox", "the sandbox `mode`: off, project or client (default: the settings file's, else the client's own)", func(text string) (err error) {
		f.sandbox, err = config.ParseSandboxMode(text)
		return err
	})
}

func serveCommand() *cobra.Command {
	var flags serverFlags
	var backend, project string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Speak MCP on standard input and output",
		Example: `  cuemux serve
  cuemux serve --tools zsh,repl --project ~/shop
  cuemux serve --read-only`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			cfg, err := loadConfigIn(project)
			if err != nil {
				return err
			}
			if backend != "" {
				if cfg.Backend, err = config.ParseBackend(backend); err != nil {
					return err
				}
			}
			cfg.Preset, cfg.Sandbox, cfg.MaxWait = cmp.Or(flags.preset, cfg.Preset), flags.sandbox, flags.maxWait.Duration
			flags.Config, flags.Version = cfg, command.Root().Version
			ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			// A reply to a client that has gone must fail, not end the server before it has cleaned up.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			debug.SetGCPercent(serverGCPercent)
			return mcpserver.Serve(ctx, flags.Options, os.Stdin, os.Stdout, os.Stderr)
		},
	}
	flags.addTo(command)
	command.Flags().StringVar(&backend, "backend", "", "where commands run: auto, tmux or pty (default auto)")
	command.Flags().StringVar(&project, "project", "", "the `folder` in which commands run (default: the current one)")
	return command
}

// loadConfigIn moves to the folder that --project names, if any, and loads the
// configuration there. When Cursor has no folder open, it passes its variable's
// name unexpanded, which counts as no --project.
func loadConfigIn(project string) (config.Config, error) {
	if project == "" || project == install.WorkspaceFolder {
		return config.Load()
	}
	dir, err := projectFolder(project)
	if err == nil {
		err = os.Chdir(dir)
	}
	if err != nil {
		return config.Config{}, err
	}
	cfg, err := config.Load()
	cfg.ProjectNamed = true
	return cfg, err
}

// projectFolder returns the absolute path of the folder that --project names.
func projectFolder(project string) (string, error) {
	dir, err := config.Folder(".", project)
	if err != nil {
		return "", fmt.Errorf("--project: %w", cmp.Or(errors.Unwrap(err), err))
	}
	return filepath.Abs(dir)
}
