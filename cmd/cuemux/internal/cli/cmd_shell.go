package cli

import (
	"os"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/prefix"
	"cuemux/cmd/cuemux/internal/prefix/starter"
	"cuemux/orchestrator"
	"cuemux/orchestrator/config"
	"cuemux/panes/proc"
)

// shellCommand runs a command of Claude Code's Bash when no server has answered for it.
// If it fails before it has claimed the command, the wrapper runs the command in place.
func shellCommand() *cobra.Command {
	return &cobra.Command{
		Use:    prefix.Mode,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			call := prefix.ThisCall()
			if call == nil {
				return nil
			}
			// The project is where Claude Code runs, wherever its shell has gone.
			_ = os.Chdir(proc.Folder(call.ClaudePID))
			cfg, err := config.Load()
			if err != nil {
				return err
			}
			local := orchestrator.New(cfg)
			defer local.Close()
			return exitStatus(call.Alone(cfg.Home, starter.On(local)))
		},
	}
}
