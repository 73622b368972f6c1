package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/conductor"
	"cuemux/prompts"
)

func pendingCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "pending",
		Short: "List messages that could not be delivered, and deliver them",
		Example: `  cuemux pending
  cuemux pending deliver`,
		Args: cobra.NoArgs,
		RunE: inWorkplace(func(_ context.Context, w workplace, _ []string) error {
			pending, err := w.local.Conductor.Pending()
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(pending)
			case len(pending) == 0:
				fmt.Fprintln(os.Stderr, "Nothing is pending.")
				return nil
			}
			var rows [][]string
			for _, p := range pending {
				rows = append(rows,
					[]string{display.Text(nameOf(p)), prompts.Printable(cmp.Or(p.Label, p.Target, "?"), 20), prompts.Printable(p.Text, 100)},
					[]string{display.Faint.On(display.Ago(p.Created)), "", display.Faint.On(display.Text(p.Reason))})
			}
			return printTable([]string{"NAME", "FOR", "TEXT, AND WHY IT WAITS"}, rows)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the whole texts, as JSON")
	command.AddCommand(deliverCommand())
	return command
}

func nameOf(p conductor.Pending) string { return strings.TrimSuffix(filepath.Base(p.Path), ".md") }

func deliverCommand() *cobra.Command {
	var to api.Address
	var force bool
	command := &cobra.Command{
		Use:   "deliver [NAME...]",
		Short: "Deliver pending messages",
		Long: `Deliver the named messages, or all of them, oldest first. Each goes to the tab that it was meant
for, and its file is then removed. NAME may be any unique start of a name.`,
		Example: `  cuemux pending deliver
  cuemux pending deliver 2026-03-02T09-15 --to reviewer`,
		ValidArgsFunction: completing(math.MaxInt, func(_ context.Context, w workplace) (names []cobra.Completion) {
			pending, _ := w.local.Conductor.Pending()
			for _, p := range pending {
				names = append(names, cobra.CompletionWithDesc(display.Text(nameOf(p)), prompts.Printable(p.Text, 60)))
			}
			return names
		}),
		RunE: inWorkplace(func(ctx context.Context, w workplace, names []string) (failures error) {
			pending, err := w.local.Conductor.Pending()
			if err == nil && len(names) > 0 {
				pending, err = named(pending, names)
			}
			if err != nil {
				return err
			}
			if len(pending) == 0 {
				fmt.Fprintln(os.Stderr, "Nothing is pending.")
			}
			for _, p := range pending {
				name := display.Text(nameOf(p))
				if err := explainDispatch(ask(ctx, w, &api.Deliver{Path: p.Path, To: to, Force: force})); err != nil {
					failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
				} else {
					fmt.Println("Delivered", name)
				}
			}
			return failures
		}),
	}
	command.Flags().StringVar(&to.Target, "to", "", "deliver to this `tab` instead")
	command.Flags().BoolVar(&force, "force", false, "type despite a question, a draft or an exited agent")
	_ = command.RegisterFlagCompletionFunc("to", completing(math.MaxInt, tabTargets))
	return command
}

// named returns the message that each name is the unique start of.
func named(pending []conductor.Pending, names []string) (chosen []conductor.Pending, err error) {
	for _, name := range names {
		found := slices.DeleteFunc(slices.Clone(pending), func(p conductor.Pending) bool {
			return !strings.HasPrefix(filepath.Base(p.Path), filepath.Base(name))
		})
		if len(found) != 1 {
			return nil, fmt.Errorf("%q starts the names of %s; `cuemux pending` lists them", name, count(len(found), "pending message"))
		}
		chosen = append(chosen, found[0])
	}
	return chosen, nil
}
