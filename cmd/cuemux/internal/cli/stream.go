package cli

import (
	"context"
	"os"

	"golang.org/x/term"

	"cuemux/orchestrator/tasks"
)

// stream joins the task to our input and output until its output ends. It reports
// whether every byte arrived, and fails if our output cannot be written.
func stream(ctx context.Context, task *tasks.Task) (complete bool, err error) {
	view, unattached := task.Runner().Attach(ctx, true, terminalSize())
	if unattached != nil {
		return false, nil // The task's result names the cause.
	}
	defer view.Close()
	switch {
	case !term.IsTerminal(0):
		go pipeInput(ctx, task)
		err = copyOutput(view)
	case inPipeline():
		defer shareKeyboard(ctx, task, view)()
		err = copyOutput(view)
	default:
		err = show(view, nil)
	}
	return view.Complete(), err
}

// pipeInput feeds the command our standard input, as fast as it reads.
func pipeInput(ctx context.Context, task *tasks.Task) {
	buffer := make([]byte, 256<<10)
	for {
		n, err := os.Stdin.Read(buffer)
		if failed := task.FeedStdin(ctx, buffer[:n], err != nil); failed != nil || err != nil {
			return
		}
	}
}
