package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
	"cuemux/prompts"
)

func spawnCommand() *cobra.Command {
	var request api.Spawn
	var host string
	var asJSON bool
	command := &cobra.Command{
		Use:   "spawn [flags] COMMAND...",
		Short: "Start an agent in a window and a worktree of its own",
		Long: `Start COMMAND as a worker, and wait until it is ready. One argument is a command line, and
several are a program with its arguments; put -- before them if they have flags of their own.
A prompt of "-" is read from standard input.`,
		Example: `  cuemux spawn claude -w fix-login -p 'Fix the login test'
  cuemux spawn -w docs --setup 'npm ci' -p - -- codex --model o3 < task.md`,
		Args: cobra.MinimumNArgs(1),
		RunE: inWorkplace(func(ctx context.Context, w workplace, args []string) (err error) {
			request.Command = shellCode(args)
			if request.Prompt, err = textArgument([]string{request.Prompt}); err != nil {
				return err
			}
			return spawn(ctx, w, host, request, asJSON)
		}),
	}
	flags := command.Flags()
	flags.StringVarP(&request.Worktree, "worktree", "w", "", "give it this `branch`, in a git worktree")
	flags.StringVarP(&request.Prompt, "prompt", "p", "", "its `task`")
	flags.StringVarP(&request.Label, "label", "l", "", "its `name`; by default the branch, or the program")
	flags.StringVar(&request.Base, "base", "", "start a new branch at this `revision`, and merge into it")
	flags.StringVar(&request.Setup, "setup", "", "run this `command` there first")
	flags.StringVar(&request.Cwd, "cwd", "", "start in this `folder`")
	flags.StringVar((*string)(&request.Backend), "backend", "", "open it in `tmux` or iterm")
	flags.StringVar(&host, "host", "", "start it on this `host`")
	flags.BoolVar(&asJSON, "json", false, "print what the tabs_spawn tool would")
	return command
}

// spawn starts or resumes a worker. It fails if the worker has exited, or did not take its prompt.
func spawn(ctx context.Context, w workplace, host string, request api.Spawn, asJSON bool) error {
	call := personsCall
	call.Host = host
	spawned, notes, err := api.Do(ctx, w.machines, call, &request)
	printNotes(notes)
	if err != nil {
		return err
	}
	if asJSON {
		err = printJSON(spawned)
	} else {
		fmt.Printf("%s is %s in %s, at %s\n", display.Text(spawned.Label), spawned.State, spawned.Target, display.Folder(spawned.Cwd))
		if spawned.Outcome != "" {
			fmt.Println("Its last turn was interrupted: " + prompts.Printable(cmp.Or(spawned.Prompt, "its prompt is not known"), 500))
		}
		printLines(spawned.Contents)
	}
	if sent := spawned.Dispatch; sent != nil && !sent.Dispatched {
		return errors.New(sent.Reason)
	} else if spawned.State == "exited" {
		return fmt.Errorf("%s has exited; `cuemux close` removes its window", display.Text(spawned.Label))
	}
	return err
}
