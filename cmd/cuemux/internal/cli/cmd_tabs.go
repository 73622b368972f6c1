package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/display"
)

func tabsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "tabs",
		Short: "List tmux panes and iTerm2 tabs, with the agents in them",
		Example: `  cuemux tabs
  cuemux tabs --json | jq -r '.[] | select(.state == "blocked") | .target'`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: onTasks(func(ctx context.Context, w workplace, _ []string) error {
			tabs, notes, err := w.conductor.List(ctx, "")
			if err != nil {
				return err
			}
			if printNotes(notes); asJSON {
				return printJSON(tabs)
			}
			if len(tabs) == 0 {
				fmt.Fprintln(os.Stderr, "No tabs are open in tmux or iTerm2.")
				return nil
			}
			var rows [][]string
			for _, tab := range tabs {
				label := display.Text(tab.Label)
				if tab.Self {
					label += display.Faint.On(" (this one)")
				}
				rows = append(rows, []string{display.Text(tab.Target), display.OfTab(tab.State).String(), display.Text(tab.Runtime), label, display.Folder(tab.Cwd)})
			}
			return printTable([]string{"TARGET", "STATE", "RUNS", "LABEL", "FOLDER"}, rows)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print what the tabs_list tool would")
	return command
}

func tabTargets(ctx context.Context, w workplace) (targets []cobra.Completion) {
	tabs, _, _ := w.conductor.List(ctx, "")
	for _, tab := range tabs {
		if !tab.Self {
			targets = append(targets, cobra.CompletionWithDesc(tab.Target, display.Text(tab.Runtime+": "+tab.Label)))
		}
	}
	return targets
}
