package cli

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/install"
	"cuemux/cmd/cuemux/internal/mcpserver"
)

func installCommand() *cobra.Command {
	var options mcpserver.Options
	var printOnly bool
	command := &cobra.Command{
		Use:   "install " + strings.Join(install.Names(), "|"),
		Short: "Register cuemux with a coding agent",
		Long: `Register cuemux with a coding agent, for all of your projects.

Your other settings and comments stay. Run it again after moving the binary.`,
		Example: `  cuemux install claude
  cuemux install cursor --tools zsh,repl
  cuemux install codex --print`,
		ValidArgs: install.Names(),
		Args: func(command *cobra.Command, args []string) error {
			if len(args) != 1 || cobra.OnlyValidArgs(command, args) != nil {
				return fmt.Errorf("name one client: %s", strings.Join(install.Names(), ", "))
			}
			return options.Check()
		},
		RunE: func(command *cobra.Command, args []string) error {
			client, err := install.Find(args[0])
			if err != nil {
				return err
			}
			server := install.Server{Tools: strings.Join(options.Groups, ","), ReadOnly: options.ReadOnly}
			if server.Program, err = lastingPath(); err != nil {
				return err
			}
			if printOnly {
				snippet, err := client.Snippet(server)
				fmt.Fprintf(os.Stderr, "For %s:\n", client.Config)
				fmt.Print(snippet)
				return err
			}
			outcome, err := client.Register(command.Context(), server)
			if err != nil {
				return err
			}
			fmt.Printf(map[install.Outcome]string{
				install.Added:     "Registered cuemux in %s. Restart %s to use it.\n",
				install.Updated:   "Updated cuemux in %s. Restart %s to use it.\n",
				install.Unchanged: "cuemux is already registered in %s, for %s.\n",
			}[outcome], client.Config, client.Title)
			return nil
		},
	}
	command.Flags().BoolVar(&printOnly, "print", false, "print the entry and change nothing")
	toolFlags(command, &options)
	return command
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
