package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cuemux/orchestrator/api"
	"cuemux/prompts"
)

func dispatchCommand() *cobra.Command {
	var request api.Dispatch
	var wait seconds
	var asJSON bool
	command := &cobra.Command{
		Use:   "dispatch TARGET TEXT",
		Short: "Send a message to an agent in another tab",
		Long: `Send TEXT to a tab, once, and check that it was taken. TARGET is an id or a label from
"cuemux tabs". A TEXT of "-" is read from standard input. A tab that shows a question or
somebody's draft is refused, and a text that cannot be delivered waits in "cuemux pending".`,
		Example: `  cuemux dispatch reviewer 'Review the last commit'
  cuemux dispatch %7 - --wait 5m < task.md`,
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: completing(1, tabTargets),
		RunE: inWorkplace(func(ctx context.Context, w workplace, args []string) (err error) {
			request.Target, request.Wait = args[0], wait.Duration
			if request.Text, err = textArgument(args[1:]); err != nil {
				return err
			}
			result, err := ask(ctx, w, &request)
			if err != nil && result.TierUsed == "" {
				result = api.Dispatched{TierUsed: api.Refused, Reason: personsCall.Explain(err)}
			}
			switch {
			case asJSON:
				err = errors.Join(err, printJSON(result))
			case result.Reply != nil:
				printReply(*result.Reply)
				printQuestion(result.Question)
			}
			return cmp.Or(explainDispatch(result, err), explainAnswer(result))
		}),
	}
	command.Flags().Var(&wait, "wait", "wait so long for the answer, and print it")
	command.Flags().BoolVar(&request.NoSubmit, "no-submit", false, "leave the text in the input box")
	command.Flags().StringVar(&request.Expect, "expect", "", "refuse unless the tab runs this `runtime`, such as claude")
	command.Flags().BoolVar(&request.Force, "force", false, "type despite a question, a draft or an exited agent")
	command.Flags().BoolVar(&asJSON, "json", false, "print what the tabs_dispatch tool would")
	return command
}

// printReply gives a pipe an agent's answer byte for byte. A terminal gets no control characters.
func printReply(reply string) {
	if term.IsTerminal(int(os.Stdout.Fd())) {
		printLines(reply)
	} else {
		fmt.Println(reply)
	}
}

// explainAnswer returns an error if --wait ran out, or if the turn ended without an answer.
func explainAnswer(result api.Dispatched) error {
	if result.AnswerPath != "" {
		printNotes([]string{"the whole answer is in " + result.AnswerPath})
	}
	switch {
	case result.TimedOut:
		printNotes([]string{"the text was delivered, but the answer was not complete in time"})
		return timedOutStatus
	case result.Outcome != "" && result.Outcome != "answered":
		return fmt.Errorf("the turn's outcome is %s: %s", result.Outcome, prompts.Printable(cmp.Or(result.Error, "no answer came"), 500))
	}
	return nil
}

// explainDispatch adds to an error where the undelivered text is kept. After a success it
// prints the result's reason, if there is one, as a note.
func explainDispatch(result api.Dispatched, err error) error {
	switch {
	case err != nil && result.FallbackPath != "":
		return fmt.Errorf("%w; the text is kept for `cuemux pending`, in %s", err, result.FallbackPath)
	case err == nil && result.Reason != "":
		printNotes([]string{result.Reason})
	}
	return err
}
