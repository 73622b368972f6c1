package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/install"
	"cuemux/cmd/cuemux/internal/skill"
	"cuemux/orchestrator/config"
)

func installCommand() *cobra.Command {
	var flags serverFlags
	var name, project string
	var printOnly, printSkill, noShell, shell bool
	command := &cobra.Command{
		Use:   "install " + strings.Join(install.Names(), "|"),
		Short: "Register cuemux with a coding agent",
		Long: `Register cuemux with a coding agent, for all of your projects.

Your other settings and comments stay. Run it again after upgrading or moving the binary.
In Claude Code it also sets hooks, and a shell prefix with which Claude's own Bash runs in
cuemux. In Codex it approves the tools that Codex's sandbox confines. pi has no MCP, and gets a skill.`,
		Example: `  cuemux install claude
  cuemux install claude --no-shell
  cuemux install gemini --sandbox
  cuemux install cursor --tools zsh,repl
  cuemux install codex --print`,
		ValidArgs: install.Names(),
		Args: func(command *cobra.Command, args []string) error {
			if printSkill {
				return cobra.NoArgs(command, args)
			}
			args, err := takeSandboxMode(command, args)
			if err = cmp.Or(err, oneClient(command, args)); err != nil {
				return err
			}
			name = args[0]
			return flags.Check()
		},
		RunE: func(command *cobra.Command, _ []string) error {
			if printSkill {
				_, err := fmt.Print(skill.Text())
				return err
			}
			client, err := install.Find(name)
			if err != nil {
				return err
			}
			cfg, err := config.Load()
			if err != nil {
				return err
			}
			server, err := install.ThisServer(cfg)
			if err != nil {
				return err
			}
			server.Preset, server.Tools, server.Sandbox = string(flags.preset), strings.Join(flags.Groups, ","), string(flags.sandbox)
			server.MaxWait, server.ReadOnly, server.NoShell, server.Shell = flags.maxWait.String(), flags.ReadOnly, noShell, shell
			if project != "" {
				if server.Project, err = projectFolder(project); err != nil {
					return err
				}
			}
			if printOnly {
				snippets, err := client.Snippets(server)
				for _, snippet := range snippets {
					fmt.Fprintf(os.Stderr, "For %s:\n", snippet.Path)
					fmt.Print(snippet.Text)
				}
				return err
			}
			report, err := client.Install(command.Context(), cfg.Home, server)
			printReport(client, report)
			return err
		},
	}
	command.Flags().BoolVar(&printOnly, "print", false, "print the entry and change nothing")
	command.Flags().BoolVar(&noShell, "no-shell", false, "leave Claude Code's own Bash outside cuemux, in later installs too")
	command.Flags().BoolVar(&shell, "shell", false, "take back an earlier --no-shell")
	command.MarkFlagsMutuallyExclusive("no-shell", "shell")
	command.Flags().BoolVar(&printSkill, "skill", false, "print a skill for an agent that has a shell and no MCP")
	flags.addTo(command)
	command.Flags().Lookup("sandbox").NoOptDefVal = "project"
	command.Flags().StringVar(&project, "project", "", "the `folder` in which commands run, for a client that has none of its own")
	return command
}

// takeSandboxMode returns the arguments without the mode in "--sandbox client". That flag's
// value is optional, so the parser leaves the mode among the arguments.
func takeSandboxMode(command *cobra.Command, args []string) ([]string, error) {
	at := slices.IndexFunc(args, func(arg string) bool { return !slices.Contains(command.ValidArgs, arg) })
	if len(args) != 2 || at < 0 || !command.Flags().Changed("sandbox") {
		return args, nil
	}
	return []string{args[1-at]}, command.Flags().Set("sandbox", args[at])
}

func oneClient(command *cobra.Command, args []string) error {
	if len(args) != 1 || cobra.OnlyValidArgs(command, args) != nil {
		return fmt.Errorf("name one client: %s", strings.Join(install.Names(), ", "))
	}
	return nil
}

func printReport(client install.Client, report install.Report) {
	for _, line := range report.Lines {
		fmt.Println(line)
	}
	if report.Changed {
		fmt.Printf("Restart %s for this to take effect.\n", client.Title)
	}
}
