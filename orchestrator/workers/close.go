package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
)

// Close ends a tab that Spawn made, with its turn and its commands. The
// message says what became of its worktree.
func (ws *Workers) Close(ctx context.Context, call api.Call, request api.Close) (message string, err error) {
	listing := ws.terminals.Listing()
	t, err := listing.Find(ctx, request.Address)
	tabs, _ := listing.All(ctx)
	var w workerRecord
	if gone, known := ws.loadWorker(request.Target); err != nil && known && !gone.isOpen(tabs) {
		w, message = gone, fmt.Sprintf("the worker %q is closed", gone.Label)
		w.Conversation = ws.lastConversation(w)
	} else if err != nil {
		return "", err
	} else if w, message, err = ws.closeTab(ctx, call, listing, t); err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx)
	err = ws.exclusively(ctx, func(ctx context.Context, tabs []terminal.Terminal) error {
		ws.config.Home.ForgetTab(w.TabKey)
		// A new worker may have taken the label since the tab closed.
		if slices.ContainsFunc(ws.allWorkers(), w.isSame) {
			w.Closed, w.FirstTurn = true, nil
			_ = ws.saveWorker(w) // without it, the worker counts as lost
		}
		if w.Worktree != nil {
			message += "; " + ws.removeWorktree(ws.withGitEnviron(ctx, call), w, tabs, request.DiscardIgnored)
		}
		return nil
	})
	if err != nil && w.Worktree != nil {
		return "", fmt.Errorf("%s, but its worktree %s was kept: %w", message, w.Worktree.Path, err)
	}
	return message, nil
}

func (w workerRecord) isSame(other workerRecord) bool {
	return w.Label == other.Label && w.TabKey == other.TabKey
}

// closeTab ends the tab and its processes, and returns the worker's record. That
// of a worker which the first release started has no label.
func (ws *Workers) closeTab(ctx context.Context, call api.Call, listing *terminal.Listing, t terminal.Terminal) (w workerRecord, message string, err error) {
	spawned, isWorker := ws.conductor.BirthOf(t)
	if !isWorker {
		return w, "", advice.Errorf("refused: %s did not make %s, so it is not cuemux's to close", cmp.Or(advice.Say(ctx, "%s", advice.Spawn), "cuemux"), t.Ref()).
			Next("ask its owner")
	}
	stopped, err := ws.conductor.Stop(ctx, call, listing, t)
	if err != nil {
		return w, "", err
	}
	ctx = context.WithoutCancel(ctx)
	w = workerRecord{TabKey: t.Key(), Worktree: spawned.Worktree}
	for _, known := range ws.allWorkers() {
		if known.TabKey == t.Key() {
			w = known
		}
	}
	w.Conversation, w.Agent = cmp.Or(stopped.Conversation, ws.lastConversation(w)), cmp.Or(stopped.Agent, w.Agent)
	message = string(t.Ref()) + " is closed"
	if stopped.Doubt != "" {
		message += ", but " + stopped.Doubt
	}
	processes := ownProcesses(stopped.Processes)
	if err := t.Close(ctx); err != nil && !errors.Is(err, terminal.ErrClosed) {
		return w, "", err
	}
	if left := describe(slices.Concat(endProcesses(ctx, processes), detachedProcesses(t.Key()))); left != "" {
		message += "; still running: " + left
	}
	return w, message, nil
}

// removeWorktree says what became of the worker's worktree.
func (ws *Workers) removeWorktree(ctx context.Context, w workerRecord, tabs []terminal.Terminal, discardIgnored bool) string {
	if user := ws.userOf(w.Worktree, tabs, true); user != "" {
		return fmt.Sprintf("its worktree %s was kept, since %s is in it", w.Worktree.Path, user)
	}
	removal := w.Worktree.Remove(ctx, discardIgnored)
	if removal.OnlyIgnored && w.Label != "" && w.Project == ws.config.Project {
		return advice.Note(ctx, removal.Message, "to remove it with them, call %s with target=%q and %s=true", advice.Close, w.Label, advice.Option("discardIgnored"))
	}
	return removal.Message
}
