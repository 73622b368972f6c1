package cli

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/install"
)

func installCommand() *cobra.Command {
	var flags serverFlags
	var name, project string
	var printOnly bool
	command := &cobra.Command{
		Use:   "install " + strings.Join(install.Names(), "|"),
		Short: "Register cuemux with a coding agent",
		Long: `Register cuemux with a coding agent, for all of your projects.

Your other settings and comments stay. Run it again after moving the binary.`,
		Example: `  cuemux install claude
  cuemux install claude --sandbox
  cuemux install codex --sandbox=client
  cuemux install cursor --tools zsh,repl
  cuemux install codex --print`,
		ValidArgs: install.Names(),
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 2 && command.Flags().Changed("sandbox") { // the flag's value is optional, so "--sandbox client" leaves a word
				at := slices.IndexFunc(args, func(arg string) bool { return !slices.Contains(command.ValidArgs, arg) })
				if at >= 0 {
					if err := command.Flags().Set("sandbox", args[at]); err != nil {
						return err
					}
					args = []string{args[1-at]}
				}
			}
			if len(args) != 1 || cobra.OnlyValidArgs(command, args) != nil {
				return fmt.Errorf("name one client: %s", strings.Join(install.Names(), ", "))
			}
			name = args[0]
			return flags.Check()
		},
		RunE: func(command *cobra.Command, _ []string) error {
			client, err := install.Find(name)
			if err != nil {
				return err
			}
			server := install.Server{
				Preset: string(flags.preset), Tools: strings.Join(flags.Groups, ","), Sandbox: string(flags.sandbox),
				MaxWait: flags.maxWait.String(), ReadOnly: flags.ReadOnly,
			}
			if project != "" {
				if server.Project, err = projectFolder(project); err != nil {
					return err
				}
			}
			if server.Program, err = lastingPath(); err != nil {
				return err
			}
			if printOnly {
				snippets, err := client.Snippets(server)
				for _, snippet := range snippets {
					fmt.Fprintf(os.Stderr, "For %s:\n", snippet.Path)
					fmt.Print(snippet.Text)
				}
				return err
			}
			report, err := client.Install(command.Context(), server)
			printReport(client, report)
			return err
		},
	}
	command.Flags().BoolVar(&printOnly, "print", false, "print the entry and change nothing")
	flags.addTo(command)
	command.Flags().Lookup("sandbox").NoOptDefVal = "project"
	command.Flags().StringVar(&project, "project", "", "the `folder` in which commands run, for a client that has none of its own")
	return command
}

func printReport(client install.Client, report install.Report) {
	for _, line := range report.Lines {
		fmt.Println(line)
	}
	if report.Changed {
		fmt.Printf("Restart %s for this to take effect.\n", client.Title)
	}
}

// lastingPath returns this program's path. The one on PATH is preferred: it may
// be a package manager's link, whose target changes with each version.
func lastingPath() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("cuemux"); err == nil {
		this, _ := os.Stat(path)
		if that, _ := os.Stat(onPath); os.SameFile(this, that) {
			return onPath, nil
		}
	}
	return path, nil
}
