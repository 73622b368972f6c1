package tasks

import (
	"context"
	"errors"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
)

// FindForTerminal serves as [terminal.Config.FindTask].
func (ts *Tasks) FindForTerminal(id string) (terminal.Task, error) {
	t, err := ts.Find(id)
	if errors.Is(err, errNoTask) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return t, nil
}

// FindShown is [Tasks.Find] that also takes any address of the pane that shows a task.
func (ts *Tasks) FindShown(ctx context.Context, address string) (*Task, error) {
	t, err := ts.Find(address)
	if !errors.Is(err, errNoTask) || address == "" {
		return t, err
	}
	shown, unknown := ts.terminals.Listing().Find(ctx, api.Address{Target: address, Backend: api.Tmux})
	if unknown != nil {
		return nil, err
	}
	if t, isTask := shown.Task().(*Task); isTask {
		return t, nil
	}
	return nil, advice.Errorf("%w: %s is a tab, not a task", errNoTask, shown.Ref()).
		Next("read it with %s, and type with %s or %s", advice.Peek, advice.Execute, advice.Dispatch)
}
