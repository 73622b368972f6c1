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
	"cuemux/cmd/cuemux/internal/selftest"
	"cuemux/orchestrator/config"
)

func doctorCommand() *cobra.Command {
	var iterm, notify, selfTest, asJSON bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check what cuemux needs by using it, and name each remedy",
		Long: `Check the settings, the sandbox, the state folder, the shell, tmux, the database, each client's
set-up, the hosts and the iTerm2 bridge by using them.
It exits with 1 if a check failed; cuemux works in spite of a warning.`,
		Example: `  cuemux doctor
  cuemux doctor --self-test
  cuemux doctor --iterm`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			cfg, err := config.Load()
			if err != nil {
				return err
			}
			// An interrupted check still removes its scratch tab or folder.
			ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // so does one whose output is a closed pipe
			findings := []doctor.Finding{}
			report := func(f doctor.Finding) {
				if ctx.Err() != nil {
					return
				}
				findings = append(findings, f)
				if !asJSON {
					printFinding(f)
				}
			}
			switch {
			case iterm:
				doctor.ExamineITerm(ctx, cfg, report)
			case notify:
				doctor.ExamineNotices(ctx, cfg, report)
			case selfTest:
				selftest.Run(ctx, command.Root().Version, cfg.Shell, report)
			default:
				doctor.Examine(ctx, cfg, report)
				doctor.ExamineClients(ctx, cfg, report)
				doctor.ExamineHosts(ctx, cfg, command.Root().Version, report)
				doctor.ExamineLastNotice(cfg, report)
			}
			if asJSON {
				err = json.NewEncoder(os.Stdout).Encode(findings)
			}
			if ctx.Err() != nil || slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Verdict == doctor.Failed }) {
				return exitStatus(1)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.BoolVar(&selfTest, "self-test", false, "try prompts, panes, shells, the sandbox, masks and undo on private state, and print a report for a bug report")
	flags.BoolVar(&notify, "notify", false, "send a test notice")
	flags.BoolVar(&iterm, "iterm", false, "check only the iTerm2 bridge, end to end in a scratch tab")
	flags.BoolVar(&asJSON, "json", false, "print the findings as JSON")
	command.MarkFlagsMutuallyExclusive("self-test", "notify", "iterm")
	return command
}

func printFinding(f doctor.Finding) {
	fmt.Printf("%-8s %-13s %s\n", f.Verdict, f.Check, f.Detail)
	if f.Remedy != "" {
		fmt.Printf("%-22s remedy: %s\n", "", f.Remedy)
	}
}
