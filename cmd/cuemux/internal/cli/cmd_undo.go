package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"cuemux/orchestrator/api"
)

func undoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "undo [ID [PATH...]]",
		Short: "Put back the files that a command changed",
		Long: `Put back the files that a command changed, all or none. Without an ID that is the project's last
command whose changes have not been undone. A file that has changed since is never overwritten.
A change that may be somebody else's is left out, unless a PATH names it or its folder.`,
		Example:           "  cuemux undo\n  cuemux undo 3fa9 src/main.go\n  cuemux undo 3fa9@build",
		ValidArgsFunction: completing(1, taskIDs(true)),
		RunE: inWorkplace(func(ctx context.Context, w workplace, args []string) error {
			undone, err := ask(ctx, w, &api.Undo{OfChanges: w.changesNamed(args)})
			if err != nil {
				return err
			}
			fmt.Printf("%s (%s): %s\n", undone.Of, undone.Command, undone.Summary)
			if undone.ID != "" {
				fmt.Printf("`cuemux undo %s` takes this back.\n", undone.ID)
			}
			return nil
		}),
	}
}

// changesNamed reads the arguments [ID [PATH...]].
func (w workplace) changesNamed(args []string) api.OfChanges {
	if len(args) == 0 {
		return api.OfChanges{Project: cmp.Or(w.NearestProject(), w.Project)}
	}
	here, _ := filepath.Abs(".")
	return api.OfChanges{OnTask: api.OnTask{Task: args[0]}, Paths: args[1:], From: here}
}
