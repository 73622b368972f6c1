package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"cuemux/orchestrator/api"
)

func answerCommand() *cobra.Command {
	var request api.Press
	command := &cobra.Command{
		Use:   "answer TARGET [KEY]",
		Short: "Show an agent's question, or answer it with a key",
		Long: `Press KEY at the question that a tab shows: an option's number, a letter, return, escape or an
arrow. Without KEY, print the question. A tab that asks nothing gets no key.`,
		Example:           "  cuemux answer fix-login\n  cuemux answer fix-login 1 --question q8c1f02ab",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completing(1, tabTargets),
		RunE: inWorkplace(func(ctx context.Context, w workplace, args []string) error {
			request.Target = args[0]
			now, err := ask(ctx, w, &api.Peek{Address: request.Address, TailLines: 1})
			if err != nil {
				return err
			} else if now.Question == nil {
				return fmt.Errorf("%.80s is %s, and asks nothing", args[0], now.State)
			}
			if len(args) == 1 {
				printQuestion(now.Question)
				return nil
			}
			request.Key = args[1]
			if request.Question == "" {
				request.Question = now.Question.ID
			}
			_, err = ask(ctx, w, &request)
			return err
		}),
	}
	command.Flags().StringVar(&request.Question, "question", "", "press the key only if the question with this `id` still shows")
	return command
}
