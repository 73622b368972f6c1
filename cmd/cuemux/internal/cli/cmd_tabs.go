package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
)

func tabsCommand() *cobra.Command {
	var asJSON, local bool
	var explained string
	command := &cobra.Command{
		Use:   "tabs",
		Short: "List tmux panes and iTerm2 tabs, with the agents in them",
		Long: `List the tabs, with each worker's branch and changes. Workers that have lost their tab
follow, and then each host's tabs. "cuemux resume" brings a lost worker back.`,
		Example: `  cuemux tabs
  cuemux tabs --explain %7
  cuemux tabs --json | jq -r '.[] | select(.state == "blocked") | .target'`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: inWorkplace(func(ctx context.Context, w workplace, _ []string) error {
			if explained != "" {
				explanation, err := ask(ctx, w, &api.ExplainTab{Address: api.Address{Target: explained}})
				if err == nil {
					fmt.Println(explanation)
				}
				return err
			}
			// A script that reads the JSON takes each entry for an open tab.
			tabs, err := ask(ctx, w, &api.ListTabs{Gone: !asJSON, Everywhere: true, Changes: true})
			if err != nil {
				return err
			}
			if !local {
				remote, failures := askHosts(ctx, w, &api.ListTabs{})
				tabs = append(tabs, slices.Concat(remote...)...)
				printNotes(failures)
			}
			if asJSON {
				return printJSON(tabs)
			}
			return printTabs(tabs)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print what the tabs_list tool would, with each worker's changes")
	command.Flags().BoolVar(&local, "local", false, "leave out the hosts")
	command.Flags().StringVar(&explained, "explain", "", "say why the tab `TARGET` has its state")
	return command
}

func printTabs(tabs []api.Tab) error {
	if len(tabs) == 0 {
		fmt.Fprintln(os.Stderr, "No tabs are open in tmux or iTerm2.")
		return nil
	}
	const branchColumn = 4
	withBranches := slices.ContainsFunc(tabs, func(tab api.Tab) bool { return tab.Branch != "" })
	cells := func(all ...string) []string {
		if withBranches {
			return all
		}
		return slices.Delete(all, branchColumn, branchColumn+2)
	}
	var rows [][]string
	for _, tab := range tabs {
		target, label, changes := display.Text(string(tab.Target)), display.Text(tab.Label), ""
		if tab.Self {
			label += display.Faint.On(" (this one)")
		}
		if tab.State == api.Lost || tab.State == api.Closed {
			target = "-"
		}
		if tab.Changes != nil {
			changes = display.Text(tab.Changes.String())
		}
		rows = append(rows, cells(target, display.OfTab(tab.State).String(), display.Text(tab.Runtime), label, display.Text(tab.Branch), changes, display.Folder(tab.Cwd)))
	}
	return printTable(cells("TARGET", "STATE", "RUNS", "LABEL", "BRANCH", "CHANGES", "FOLDER"), rows)
}

func tabTargets(ctx context.Context, w workplace) (targets []cobra.Completion) {
	tabs, _, _ := api.Do(ctx, w.local, personsCall, &api.ListTabs{})
	for _, tab := range tabs {
		if !tab.Self {
			targets = append(targets, cobra.CompletionWithDesc(string(tab.Target), display.Text(tab.Runtime+": "+tab.Label)))
		}
	}
	return targets
}
