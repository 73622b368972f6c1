package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

func statusCommand() *cobra.Command {
	var here bool
	var width int
	command := &cobra.Command{
		Use:   "status",
		Short: "Print the workers' states for tmux's status line",
		Long: `Print each worker's mark and label on one line, those that need you first: ? asks, ● works,
○ is idle, ✗ has exited or is lost. Where the labels do not fit, they are counted.
cuemux's own tmux sessions show this already. For yours, add the example to tmux.conf.`,
		Example:           `  set -ag status-right ' #(cuemux status)'`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: inWorkplace(func(ctx context.Context, w workplace, _ []string) error {
			tabs, _, _ := api.Do(ctx, w.local, personsCall, &api.ListTabs{Backend: api.Tmux, Gone: here}) // without tmux there are none
			tabs = slices.DeleteFunc(tabs, func(tab api.Tab) bool {
				return tab.Project == "" || !display.IsFollowed(tab) || tab.State == api.Closed || here && tab.Project != w.Project
			})
			fmt.Println(statusLine(tabs, width, !term.IsTerminal(1)))
			return nil
		}),
	}
	command.Flags().BoolVar(&here, "here", false, "only this project's workers, and its lost ones too")
	command.Flags().IntVar(&width, "width", 40, "use at most so many `columns`")
	return command
}

// statusLine groups the workers by state. While that is wider than width, it replaces the labels of
// the least urgent group with a count. With styled, it has tmux's styles.
func statusLine(workers []api.Tab, width int, styled bool) string {
	type group struct {
		mark, style string
		labels      []string
	}
	groups := []*group{
		{mark: display.OfTab(agents.Blocked).Mark, style: "fg=colour232 bg=colour221 bold"},
		{mark: display.OfTab(api.Lost).Mark, style: "fg=colour210"},
		{mark: display.OfTab(agents.Working).Mark, style: "fg=colour111"},
		{mark: display.OfTab(agents.Idle).Mark, style: "fg=colour116"},
		{mark: display.OfTab(agents.Unknown).Mark, style: "default"},
	}
	for _, worker := range workers {
		g := groups[slices.IndexFunc(groups, func(g *group) bool { return g.mark == display.OfTab(worker.State).Mark })]
		// tmux expands what a command prints, so "#" would begin a format.
		g.labels = append(g.labels, strings.ReplaceAll(prompts.Printable(worker.Label, 24), "#", "_"))
	}
	line := func(named int, styled bool) string {
		var parts []string
		for i, g := range groups {
			text := g.mark + strings.Join(g.labels, " "+g.mark)
			if i >= named {
				text = fmt.Sprint(len(g.labels), g.mark)
			}
			if styled {
				text = "#[" + g.style + "]" + text + "#[default]"
			}
			if len(g.labels) > 0 {
				parts = append(parts, text)
			}
		}
		return strings.Join(parts, " ")
	}
	named := len(groups)
	for named > 0 && ansi.StringWidth(line(named, false)) > width {
		named--
	}
	return line(named, styled)
}
