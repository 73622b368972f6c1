package cli

import (
	"context"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/hosts"
	"cuemux/orchestrator"
)

// onHosts is onTasks for a command that may reach other machines.
func onHosts(do func(ctx context.Context, w workplace, set *hosts.Set, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		return onTasks(func(ctx context.Context, w workplace, args []string) error {
			set := hosts.NewSet(w.app, hosts.Options{Version: command.Root().Version})
			defer set.Close()
			return do(ctx, w, set, args)
		})(command, args)
	}
}

// tasksOnHosts returns the tasks of every host that answers, and why the others did not.
func tasksOnHosts(ctx context.Context, set *hosts.Set, all bool) (tasks []orchestrator.Summary, failures []string) {
	list := func(ctx context.Context, host *hosts.Host) ([]orchestrator.Summary, error) {
		return host.Tasks(ctx, all)
	}
	for _, answer := range hosts.Each(ctx, set, hosts.ListPatience(), list) {
		tasks = append(tasks, answer.Value...)
		if answer.Err != nil {
			failures = append(failures, answer.Err.Error())
		}
	}
	return tasks, failures
}
