package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/hosts"
)

// workplace is what a command works with: the same machines that the MCP tools use.
type workplace struct {
	config.Config
	local *orchestrator.Local
	// machines is this machine and the hosts.
	machines *hosts.Set
	version  string
}

func openWorkplace(command *cobra.Command) (workplace, error) {
	c, err := config.Load()
	if err != nil {
		return workplace{}, err
	}
	c.StandsBy = command.Name() == "run"
	w := workplace{Config: c, local: orchestrator.New(c), version: command.Root().Version}
	w.machines = hosts.NewSet(w.local, hosts.Options{Version: w.version})
	return w, nil
}

func (w workplace) close() {
	w.machines.Close()
	w.local.Close()
}

// inWorkplace turns a function that needs a workplace into a command's RunE.
func inWorkplace(do func(ctx context.Context, w workplace, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		w, err := openWorkplace(command)
		if err != nil {
			return err
		}
		defer w.close()
		printNotes(w.Problems)
		return do(command.Context(), w, args)
	}
}

// ask makes a request for the person, and prints its notes.
func ask[R any](ctx context.Context, w workplace, request api.For[R]) (R, error) {
	value, notes, err := api.Do(ctx, w.machines, personsCall, request)
	printNotes(notes)
	return value, err
}

// askHosts makes a request of every host, and returns the results of those that answer in
// time, and why the others did not.
func askHosts[R any](ctx context.Context, w workplace, request api.For[R]) (results []R, failures []string) {
	for _, answer := range hosts.Ask(ctx, w.machines, w.machines.ListPatience(), personsCall, request) {
		if answer.Err != nil {
			failures = append(failures, answer.Err.Error())
		} else {
			results = append(results, answer.Value)
		}
	}
	return results, failures
}

// recentTasks returns a project's latest and live tasks on this machine, or with "" every project's.
func (w workplace) recentTasks(ctx context.Context, project string) []api.Summary {
	list, _ := ask(ctx, w, api.RecentTasks(project)) // a local list cannot fail
	return list.Tasks
}

// completing returns a shell completion that offers values until the command has most arguments.
func completing(most int, offer func(context.Context, workplace) []cobra.Completion) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) >= most {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		w, err := openWorkplace(command)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		defer w.close()
		offers := slices.DeleteFunc(offer(command.Context(), w), func(offer cobra.Completion) bool { return !strings.HasPrefix(offer, typed) })
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func taskIDs(finishedToo bool) func(context.Context, workplace) []cobra.Completion {
	return func(ctx context.Context, w workplace) (ids []cobra.Completion) {
		for _, task := range slices.Backward(w.recentTasks(ctx, w.NearestProject())) {
			if task.Live || finishedToo {
				ids = append(ids, cobra.CompletionWithDesc(string(task.ID), display.OfTask(task).Word+": "+task.Command))
			}
		}
		return ids
	}
}
