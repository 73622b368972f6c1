package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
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
			patch, err := findPatch(ctx, w, args, stat)
			if err != nil {
				return err
			}
			return printPatch(patch)
		}),
	}
	command.Flags().BoolVar(&stat, "stat", false, "for a worker, count the lines of each file")
	return command
}

// findPatch takes the first argument for a task, and if that fails, for a worker.
func findPatch(ctx context.Context, w workplace, args []string, stat bool) (string, error) {
	patch, taskErr := ask(ctx, w, &api.ShowChanges{OfChanges: w.changesNamed(args)})
	if taskErr == nil && stat {
		return "", errors.New("--stat is for a worker")
	}
	if taskErr == nil || len(args) == 0 {
		return string(patch), taskErr
	}
	ofWorker, workerErr := ask(ctx, w, &api.Diff{Address: api.Address{Target: args[0]}, Stat: stat, Paths: args[1:]})
	id, _ := api.Ref(args[0]).Split()
	if looksLikeTask := strings.Trim(id, "0123456789abcdef") == ""; workerErr != nil && looksLikeTask {
		return "", taskErr
	}
	return ofWorker, workerErr
}

// printPatch gives a pipe every byte. A terminal gets colours, and no control characters.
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
		text := inertLine(line)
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
