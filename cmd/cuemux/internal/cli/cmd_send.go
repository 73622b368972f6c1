package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cuemux/cmd/cuemux/internal/mcpserver"
	"cuemux/orchestrator/api"
	"cuemux/panes/runner"
)

func sendCommand() *cobra.Command {
	var input runner.Input
	var noEnter, secret bool
	var wait api.Wait
	var longest, settle seconds
	var command *cobra.Command
	command = &cobra.Command{
		Use:   "send ID [TEXT]",
		Short: "Type into a running task",
		Long: `Type TEXT and Enter, then the keys, then end of file: each only if given. A TEXT of "-" is read from standard input.
For a task of "cuemux run --yield", or with --wait, it prints the response as the zsh_send tool does.`,
		Example: `  cuemux send 3fa9 yes
  cuemux send 3fa9 --key C-c
  cuemux send 3fa9 --secret
  cuemux send 3fa9 - --eof < answers.txt`,
		Args: func(command *cobra.Command, args []string) error {
			switch {
			case len(args) == 1 && !secret && !input.EOF && len(input.Keys) == 0:
				return errors.New("there is nothing to send; give TEXT, --key, --secret or --eof")
			case len(args) > 1 && secret:
				return errors.New("--secret asks for the text, so give no TEXT")
			}
			return cobra.MinimumNArgs(1)(command, args)
		},
		ValidArgsFunction: completing(1, taskIDs(false)),
		RunE: inWorkplace(func(ctx context.Context, w workplace, args []string) error {
			words := args[1:]
			text, err := textArgument(words)
			input.Text = []byte(text)
			if secret {
				input.Text, err = askSecret()
			}
			if err != nil {
				return err
			}
			input.Enter = !noEnter && (secret || len(words) > 0)
			wait.Settle = settle.Duration
			if command.Flags().Changed("wait") {
				wait.For = &longest.Duration
			}
			sent, notes, err := api.Do(ctx, w.machines, agentsCall, &api.Send{OnTask: api.OnTask{Task: args[0]}, Input: input, Wait: wait})
			if sent.Queued {
				notes = append(notes, "the task has not read all of it yet; the rest waits for it")
			} else if sent.Taken != "" {
				notes = append(notes, "the prompt took one key as its answer, so nothing more was typed")
			}
			printNotes(notes)
			if sent.Reply != nil {
				fmt.Println(mcpserver.ReplyText(*sent.Reply))
			}
			return err
		}),
	}
	command.Flags().BoolVarP(&noEnter, "no-enter", "n", false, "press no Enter after the text")
	command.Flags().StringArrayVarP(&input.Keys, "key", "k", nil, "press a key, by its tmux `name`: C-c, Up, Escape; may be repeated")
	command.Flags().BoolVar(&input.EOF, "eof", false, "end the task's input")
	command.Flags().BoolVar(&secret, "secret", false, "ask for the text without showing it, as for a password")
	command.Flags().Var(&longest, "wait", "wait so long for the next prompt or the end, and print the response")
	command.Flags().StringVar(&wait.Pattern, "wait-for", "", "or until new output matches this `regex`")
	command.Flags().Var(&settle, "settle", "or until output has paused so long")
	return command
}

func askSecret() ([]byte, error) {
	if !term.IsTerminal(0) {
		return nil, errors.New(`--secret needs a terminal; to read the text from a pipe, give "-" as TEXT`)
	}
	fmt.Fprint(os.Stderr, "Text to send (not shown): ")
	defer fmt.Fprintln(os.Stderr)
	return term.ReadPassword(0)
}
