package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/doctor"
	"cuemux/orchestrator"
)

func doctorCommand() *cobra.Command {
	var iterm, asJSON bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check what cuemux needs by using it, and name each remedy",
		Long: `Check the state folder, the shell, tmux, the database and the iTerm2 bridge by using them.
It exits with 1 if a check failed; cuemux works in spite of a warning.`,
		Example: `  cuemux doctor
  cuemux doctor --iterm`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			config, err := orchestrator.LoadConfig()
			if err != nil {
				return err
			}
			examine := doctor.Examine
			if iterm {
				examine = doctor.ExamineITerm
			}
			// An interrupted check still closes its scratch tab.
			ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGINT, syscall.SIGTERM)
			defer stop()
			findings := []doctor.Finding{}
			examine(ctx, config, func(f doctor.Finding) {
				if ctx.Err() != nil {
					return
				}
				if findings = append(findings, f); !asJSON {
					printFinding(f)
				}
			})
			if asJSON {
				err = json.NewEncoder(os.Stdout).Encode(findings)
			}
			if ctx.Err() != nil || slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Verdict == doctor.Failed }) {
				return exitStatus(1)
			}
			return err
		},
	}
	command.Flags().BoolVar(&iterm, "iterm", false, "check only the iTerm2 bridge, end to end in a scratch tab")
	command.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	return command
}

func printFinding(f doctor.Finding) {
	fmt.Printf("%-8s %-13s %s\n", f.Verdict, f.Check, f.Detail)
	if f.Remedy != "" {
		fmt.Printf("%-22s remedy: %s\n", "", f.Remedy)
	}
}
