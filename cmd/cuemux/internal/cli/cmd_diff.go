package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
	"cuemux/prompts"
)

func diffCommand() *cobra.Command {
	var stat bool
	command := &cobra.Command{
		Use:   "diff [ID|WORKER [PATH...]]",
		Short: "Show what a command or a worker changed",
		Long: `Show what a command changed, as a patch with its secrets masked. Without an ID that is the
command that "cuemux undo" would take back. For a worker it is all that its worktree has
changed since it left its base, committed or not.`,
		Example:           "  cuemux diff\n  cuemux diff 3fa9 src > change.patch\n  cuemux diff fix-login --stat",
		ValidArgsFunction: completing(1, taskIDs(true)),
		RunE: inWorkplace(func(ctx context.Context, w workplace, args []string) error {
			patch, err := ask(ctx, w, &api.ShowChanges{OfChanges: w.changesNamed(args)})
			if len(args) == 0 || err == nil {
				if err == nil && stat {
					return errors.New("--stat is for a worker")
				}
				return cmp.Or(err, printPatch(string(patch)))
			}
			ofWorker, notWorker := ask(ctx, w, &api.Diff{Address: api.Address{Target: args[0]}, Stat: stat, Paths: args[1:]})
			if id, _ := api.Ref(args[0]).Split(); notWorker != nil && strings.Trim(id, "0123456789abcdef") == "" {
				return err
			}
			return cmp.Or(notWorker, printPatch(ofWorker))
		}),
	}
	command.Flags().BoolVar(&stat, "stat", false, "for a worker, count the lines of each file")
	return command
}

// printPatch gives a pipe every byte, and a terminal colours and no control characters.
func printPatch(patch string) error {
	if term.IsTerminal(int(os.Stdout.Fd())) || os.Getenv("CUEMUX_PAGED") != "" {
		patch = forTerminal(patch)
	}
	_, err := io.WriteString(os.Stdout, patch)
	return err
}

func forTerminal(patch string) string {
	var shown strings.Builder
	inHunk := false
	for line := range strings.Lines(patch) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i := range cells {
			cells[i] = prompts.Inert(cells[i])
		}
		text := strings.Join(cells, "\t")
		inHunk = line[0] == '@' || inHunk && strings.ContainsAny(line[:1], `+- \`)
		switch {
		case display.Colourless():
		case line[0] == '@' || line[0] == '#':
			text = display.Faint.On(text)
		case !inHunk:
			text = display.Bold.On(text)
		case line[0] == '+':
			text = display.Good.On(text)
		case line[0] == '-':
			text = display.Bad.On(text)
		}
		shown.WriteString(text + "\n")
	}
	return shown.String()
}
