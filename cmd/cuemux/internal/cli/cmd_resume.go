package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
)

func resumeCommand() *cobra.Command {
	request := api.Spawn{Resume: true}
	var all, asJSON bool
	command := &cobra.Command{
		Use:   "resume LABEL... | --all",
		Short: "Bring lost or closed workers back, with their conversations",
		Example: `  cuemux resume --all
  cuemux resume fix-login -p 'Go on where you stopped'`,
		Args: func(_ *cobra.Command, args []string) error {
			if all == (len(args) > 0) {
				return errors.New("give either labels or --all")
			}
			return nil
		},
		ValidArgsFunction: completing(100, workerLabels),
		RunE: inWorkplace(func(ctx context.Context, w workplace, labels []string) (err error) {
			if all {
				if labels, err = lostWorkers(ctx, w); err != nil {
					return err
				} else if len(labels) == 0 {
					fmt.Fprintln(os.Stderr, "No worker of this project is lost.")
				}
			}
			return forEach(labels, func(name string) error {
				var host string
				request.Label, host = api.Ref(name).Split()
				return spawn(ctx, w, host, request, asJSON)
			})
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "resume every lost worker of this project")
	command.Flags().StringVarP(&request.Prompt, "prompt", "p", "", "then send this `text`")
	command.Flags().StringVar(&request.Command, "command", "", "start it with this `command`, in place of the stored one")
	command.Flags().BoolVar(&asJSON, "json", false, "print what the tabs_spawn tool would")
	return command
}

func lostWorkers(ctx context.Context, w workplace) (labels []string, err error) {
	tabs, err := ask(ctx, w, &api.ListTabs{Gone: true})
	for _, tab := range tabs {
		if tab.State == api.Lost {
			labels = append(labels, tab.Label)
		}
	}
	return labels, err
}

// forEach calls do for every name. It prints each failure and goes on, and fails at the end if any did.
func forEach(names []string, do func(name string) error) (failure error) {
	if len(names) == 1 {
		return do(names[0])
	}
	for _, name := range names {
		if err := do(name); err != nil {
			printError(fmt.Errorf("%s: %w", display.Text(name), err))
			failure = exitStatus(1)
		}
	}
	return failure
}

func workerLabels(ctx context.Context, w workplace) (labels []cobra.Completion) {
	tabs, _, _ := api.Do(ctx, w.local, personsCall, &api.ListTabs{Gone: true})
	for _, tab := range tabs {
		if tab.Project != "" {
			labels = append(labels, cobra.CompletionWithDesc(tab.Label, display.Text(string(tab.State)+" "+tab.Runtime)))
		}
	}
	return labels
}
