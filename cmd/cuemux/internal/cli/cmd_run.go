package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/mcpserver"
	"cuemux/orchestrator"
	"cuemux/orchestrator/api"
	"cuemux/panes/runner"
	"cuemux/store"
)

// The exit statuses that cuemux itself gives. They are those of timeout(1).
const timedOutStatus, failedStatus exitStatus = 124, 125

// stopLimit is how long run waits after a signal. It is longer than killing a process tree takes.
const stopLimit = 6 * time.Second

func runCommand() *cobra.Command {
	var pty bool
	var timeout, yield seconds
	var zsh toolFace
	var command *cobra.Command
	command = &cobra.Command{
		Use:   "run [flags] -- COMMAND",
		Short: "Run a command in a pane, streaming its output",
		Long: `Run a command as the zsh tool does, stream its exact output, and exit with its status:
124 after a timeout, 125 if it could not be run. One word is shell code; several are a
program and its arguments. There is no timeout unless you give one.

With --yield, it returns when the command ends or asks, or after that time, and prints the
reply of the zsh tool. A command that still runs gives the status 0; go on with poll and send.`,
		Example: `  cuemux run -- make test
  cuemux run --timeout 30 -- 'curl -s localhost:8080 | jq .'
  cuemux run --pty -- python3
  cuemux run --yield 30 -- git add -p`,
		Args:   cobra.MinimumNArgs(1),
		PreRun: func(*cobra.Command, []string) { runner.WarmUp() },
		RunE: inWorkplace(func(ctx context.Context, w workplace, words []string) error {
			if command.Flags().Changed("yield") {
				maps.Copy(zsh.args, map[string]any{"command": shellCode(words), "pty": pty, "timeout": timeout.Seconds(), "yield_after": yield.Seconds()})
				return runAndYield(ctx, w, zsh)
			}
			if len(zsh.args) > 0 {
				printError(errors.New("only --pty and --timeout apply without --yield"))
				return exitStatus(2)
			}
			err := run(ctx, w.local, api.Command{
				Text: shellCode(words), PTY: pty, Streamed: true, Timeout: timeout.Duration, Background: timeout.Duration == 0,
			})
			if _, isStatus := errors.AsType[exitStatus](err); err != nil && !isStatus {
				printError(err)
				return failedStatus
			}
			return err
		}),
	}
	command.Flags().SetInterspersed(false)
	command.Flags().BoolVar(&pty, "pty", false, "give the command a terminal")
	command.Flags().Var(&timeout, "timeout", "end it after so long: 90, 5m")
	command.Flags().Var(&yield, "yield", "return at a question or after so long, and leave it running; the flags below need this")
	zsh = newToolFace(command, mcpserver.Zsh, append([]toolFlag{
		{"background", "never end it: for servers and REPLs"},
		{"cwd", "start in this `folder`"},
		{"env", "set a `NAME=value`; may be repeated"},
		{"session", "share folder and variables with the commands of this `name`"},
		{"shell", "the `name` of the shell: zsh, bash or sh"},
		{"description", "a few `words` for the person watching"},
		{"host", "run on the host of this `name`"},
	}, waitFlags...)...)
	command.Flags().SortFlags = false
	return command
}

// runAndYield exits as the command did, if that has ended.
func runAndYield(ctx context.Context, w workplace, zsh toolFace) error {
	value, err := zsh.call(ctx, w)
	switch reply, _ := value.(api.Reply); {
	case err != nil:
		return failedStatus
	case reply.State == store.TimedOut:
		return timedOutStatus
	case reply.Result != nil:
		return exitStatus(reply.Result.ExitCode)
	}
	return nil
}

// run starts a command, streams its output, and returns its exit status as the error.
func run(ctx context.Context, local *orchestrator.Local, request api.Command) error {
	local.Tasks.BorrowAhead(ctx)
	// A write to a closed pipe must fail, not end us before the command is ended.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stopped, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	task, notes, err := local.Start(stopped, personsCall, request)
	if err != nil {
		return err
	}
	printNotes(notes)
	defer context.AfterFunc(stopped, func() {
		// If whoever reads our output has stopped reading, the stream would never end.
		time.AfterFunc(stopLimit, func() { os.Exit(128 + int(syscall.SIGTERM)) })
		_ = task.Kill(ctx, "")
	})()

	complete, err := stream(ctx, task)
	if err != nil { // Nobody reads our output any more.
		_ = task.Kill(ctx, "")
		return exitStatus(128 + syscall.SIGPIPE)
	}
	result, notes, err := task.Finish(ctx, personsCall)
	if err != nil {
		return err
	}
	printNotes(notes)
	switch result.State {
	case store.TimedOut:
		return timedOutStatus
	case store.Failed:
		return failedStatus
	}
	if !complete && result.State == store.Completed {
		return fmt.Errorf("the command exited with %d, but not all of its output arrived; `cuemux logs %s` has it", result.ExitCode, task.Record().ID)
	}
	return exitStatus(result.ExitCode)
}
