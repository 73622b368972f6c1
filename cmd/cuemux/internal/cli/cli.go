// Package cli is cuemux's face towards people: the command line. Each cmd_*.go
// file holds one command.
//
// A command exits with 0 when it did its job, 1 when it could not, and 2 when
// it was called wrongly. Only run differs: it exits as its command did. A wait
// that runs out gives 124.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cuemux/panes/stack"
)

// exitStatus ends a command with this status and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command line and returns the exit status.
func Main(version string, args []string) int {
	stack.Grow()
	root := &cobra.Command{
		Use:           "cuemux",
		Short:         "A terminal that a coding agent can trust and a person can watch",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	addGroup(root, "Watch and take over:",
		attachCommand(), watchCommand(), lsCommand(), logsCommand(), sendCommand(), killCommand(), runCommand(), cleanCommand())
	addGroup(root, "See and undo changes:", diffCommand(), undoCommand())
	addGroup(root, "Conduct other agents:",
		tabsCommand(), statusCommand(), spawnCommand(), dispatchCommand(), waitCommand(), answerCommand(), mergeCommand(), closeCommand(), resumeCommand(), pendingCommand())
	addGroup(root, "For an agent without MCP, after run --yield:", pollCommand(), execCommand(), screenCommand(), readCommand())
	addGroup(root, "Set up:",
		firstWindowCommand(),
		installCommand(),
		uninstallCommand(),
		doctorCommand(),
		rulesCommand(),
		hostCommand(),
		serveCommand(),
		linkCommand(),
		noticeCommand(),
		workerCommand(),
		standbyCommand(),
		recheckCommand(),
		wakeHookCommand(),
		claudeHookCommand(),
		shellCommand(),
		mergeProcessCommand(),
	)
	root.SetHelpCommandGroupID("Set up:")
	root.SetCompletionCommandGroupID("Set up:")
	if len(args) == 0 && !term.IsTerminal(int(os.Stdin.Fd())) {
		args = []string{"serve"}
	}
	root.SetArgs(args)
	// An error before this hook has run is about the call itself, such as an unknown flag.
	understood := false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }

	command, err := root.ExecuteContextC(context.Background())
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	printError(err)
	if !understood {
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", command.CommandPath())
		return 2
	}
	return 1
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}
