package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
)

func waitCommand() *cobra.Command {
	var request api.WaitTabs
	var asJSON bool
	timeout := seconds{Duration: 10 * time.Minute}
	command := &cobra.Command{
		Use:               "wait TARGET...",
		Short:             "Wait until an agent has answered or asks, and print that",
		Example:           "  cuemux wait fix-login\n  cuemux wait --all fix-login docs",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completing(100, tabTargets),
		RunE: inWorkplace(func(ctx context.Context, w workplace, targets []string) error {
			for _, target := range targets {
				request.Tabs = append(request.Tabs, api.Address{Target: target})
			}
			request.Timeout = timeout.Duration
			waited, err := ask(ctx, w, &request)
			switch {
			case err != nil:
				return err
			case asJSON:
				err = printJSON(waited)
			default:
				for _, tab := range waited.Tabs {
					printWaited(tab)
				}
			}
			if waited.TimedOut {
				return timedOutStatus
			}
			return err
		}),
	}
	command.Flags().BoolVar(&request.All, "all", false, "wait for each, not for the first")
	command.Flags().Var(&timeout, "timeout", "give up after so long")
	command.Flags().BoolVar(&asJSON, "json", false, "print what the tabs_wait tool would")
	return command
}

func printWaited(tab api.WaitedTab) {
	facts := []string{string(tab.State)}
	if tab.Outcome != "" {
		facts = append(facts, tab.Outcome)
	}
	if tab.Changes != nil {
		facts = append(facts, tab.Changes.String())
	}
	fmt.Println(display.Text(cmp.Or(tab.Label, string(tab.Target)) + ": " + strings.Join(facts, ", ")))
	for _, earlier := range tab.Earlier {
		printLines(earlier.Contents)
	}
	printLines(tab.Contents)
	printLines(tab.Error)
	printLines(tab.Prompt)
	printQuestion(tab.Question)
}

func printQuestion(q *api.Question) {
	if q != nil {
		printLines(strings.Join(append([]string{q.Text}, q.Options...), "\n") + "\n(question " + q.ID + ")")
	}
}
