package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/hosts"
	"cuemux/panes/shell"
)

func hostCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "host",
		Short: "Set up other machines for your agent to use",
		Args:  cobra.NoArgs,
		RunE:  inWorkplace(listHosts),
	}
	command.AddCommand(
		hostAddCommand(),
		&cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the hosts", Args: cobra.NoArgs, RunE: inWorkplace(listHosts)},
		&cobra.Command{
			Use: "connect NAME", Short: "Sign in to a host, and check it",
			Long: "Connect to a host. If ssh asks for a password, a code or trust in a key, answer here;\nthe sign-in then lasts until it has been unused for 12 hours.",
			Args: cobra.ExactArgs(1), ValidArgsFunction: completing(1, hostNames),
			RunE: inWorkplace(func(ctx context.Context, w workplace, args []string) error {
				return connectHost(ctx, w.machines, args[0])
			}),
		},
		&cobra.Command{
			Use: "remove NAME", Aliases: []string{"rm"}, Short: "Forget a host; its tasks carry on",
			Args: cobra.ExactArgs(1), ValidArgsFunction: completing(1, hostNames),
			RunE: inWorkplace(func(ctx context.Context, w workplace, args []string) error { return w.RemoveHost(ctx, args[0]) }),
		},
	)
	return command
}

func hostAddCommand() *cobra.Command {
	var host config.HostSettings
	var noConnect bool
	command := &cobra.Command{
		Use:   "add NAME [DESTINATION | -- PREFIX...]",
		Short: "Add a host, and connect to it",
		Long: `Add a host to the settings file. DESTINATION is what you would give to ssh, and is NAME if left
out. A PREFIX is any command that runs a program there with stdin and stdout.`,
		Example: `  cuemux host add build me@build-box --dir '~/shop'
  cuemux host add dev --dir /app -- docker exec -i dev`,
		Args: func(command *cobra.Command, args []string) error {
			switch dash := command.ArgsLenAtDash(); {
			case dash == 1 && len(args) > 1:
				host.Command = args[1:]
			case dash < 0 && (len(args) == 1 || len(args) == 2):
				host.SSH = args[len(args)-1]
			default:
				return errors.New("give a name, and then either an ssh destination or -- and a command prefix")
			}
			return nil
		},
		RunE: inWorkplace(func(ctx context.Context, w workplace, args []string) error {
			host.Dir = unexpandHome(host.Dir)
			if err := w.AddHost(ctx, args[0], host); err != nil {
				return err
			}
			fmt.Printf("Added %s to %s. Restart your agent if this is its first host.\n", args[0], display.Folder(w.SettingsPath))
			if noConnect {
				return nil
			}
			return connectHost(ctx, w.machines, args[0])
		}),
	}
	command.Flags().StringVar(&host.Dir, "dir", "", "the `folder` there in which commands run (default: where a login starts)")
	command.Flags().BoolVar(&noConnect, "no-connect", false, "only edit the settings file")
	return command
}

// unexpandHome undoes the local shell's expansion of "~", which meant the host's home.
func unexpandHome(dir string) string {
	home, err := os.UserHomeDir()
	if err != nil || home == "/" || dir != home && !strings.HasPrefix(dir, home+"/") {
		return dir
	}
	dir = "~" + strings.TrimPrefix(dir, home)
	printNotes([]string{"--dir is in your home folder, so it is saved as " + dir + ", in the host's"})
	return dir
}

func connectHost(ctx context.Context, set *hosts.Set, name string) error {
	host, err := set.Get(name)
	if err == nil && onTerminal() {
		err = host.SignInHere(ctx)
	}
	if err != nil {
		return err
	}
	health, _, err := api.Do(ctx, host, personsCall, &api.CheckHealth{})
	if err != nil {
		return err
	}
	fmt.Printf("%s is ready: %s.\n", name, health)
	printNotes(health.Problems)
	return nil
}

func listHosts(_ context.Context, w workplace, _ []string) error {
	settings, err := w.Settings()
	if err != nil {
		return err
	}
	if len(settings.Hosts) == 0 {
		fmt.Fprintln(os.Stderr, "No hosts. Add one with: cuemux host add NAME DESTINATION")
		return nil
	}
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(settings.Hosts)) {
		host := settings.Hosts[name]
		var words []string
		for _, word := range host.Command {
			words = append(words, shell.Word(word))
		}
		via := cmp.Or(strings.Join(words, " "), "ssh "+host.SSH)
		rows = append(rows, []string{name, display.Text(cmp.Or(host.Dir, "-")), display.Text(via)})
	}
	return printTable([]string{"NAME", "FOLDER", "REACHED BY"}, rows)
}

func hostNames(_ context.Context, w workplace) []cobra.Completion {
	settings, _ := w.Settings()
	return slices.Sorted(maps.Keys(settings.Hosts))
}
