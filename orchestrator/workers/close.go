package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
)

// CloseRequest names a worker to end. The target may also be the label of one
// whose tab is gone.
type CloseRequest struct {
	Address
	// DiscardIgnored lets ignored files go with the worktree.
	DiscardIgnored bool
}

// Close is [Conductor.CloseWorker] with no options.
func (c *Conductor) Close(ctx context.Context, a Address) (message string, err error) {
	return c.CloseWorker(ctx, CloseRequest{Address: a})
}

// CloseWorker ends a tab that Spawn made, with its turn and its commands. The
// message says what became of its worktree.
func (c *Conductor) CloseWorker(ctx context.Context, request CloseRequest) (message string, err error) {
	listing := c.terminals.Listing()
	t, err := listing.Find(ctx, request.ofTerminal())
	tabs, _ := listing.All(ctx)
	var w workerRecord
	if gone, known := c.loadWorker(request.Target); err != nil && known && !gone.isOpen(tabs) {
		w, message = gone, fmt.Sprintf("the worker %q is closed", gone.Label)
		w.Conversation = c.lastConversation(w)
	} else if err != nil {
		return "", err
	} else if w, message, err = c.closeTab(ctx, listing, t); err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx)
	err = c.exclusively(ctx, func(ctx context.Context, tabs []terminal.Terminal) error {
		c.config.Home.ForgetTab(w.TabKey)
		// A new worker may have taken the label since the tab closed.
		if slices.ContainsFunc(c.allWorkers(), w.isSame) {
			w.Closed, w.FirstTurn = true, nil
			_ = c.saveWorker(w) // without it, the worker counts as lost
		}
		if w.Worktree != nil {
			message += "; " + c.removeWorktree(c.withGitEnviron(ctx), w, tabs, request.DiscardIgnored)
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
func (c *Conductor) closeTab(ctx context.Context, listing *terminal.Listing, t terminal.Terminal) (w workerRecord, message string, err error) {
	var spawned spawnRecord
	if !c.load(t, &spawned) {
		return w, "", advice.Errorf("refused: %s did not make %s, so it is not cuemux's to close", cmp.Or(advice.Say(ctx, "%s", advice.Spawn), "cuemux"), t.Target).
			Next("ask its owner")
	}
	profiles, _ := c.profiles()
	o, err := c.observe(ctx, profiles, 0, t)
	if err != nil {
		return w, "", err
	}
	if err := c.refuseSelf(ctx, listing, o); err != nil {
		return w, "", err
	}
	ctx = context.WithoutCancel(ctx)
	w = workerRecord{TabKey: t.Key(), Worktree: spawned.Worktree}
	for _, known := range c.allWorkers() {
		if known.TabKey == t.Key() {
			w = known
		}
	}
	w.Conversation = cmp.Or(o.agent().Latest().Conversation, c.lastConversation(w))
	if o.profile != nil && o.runtime == o.profile.Name {
		w.Agent = o.profile.Name
	}
	c.silence(t, false)
	message = t.Target + " is closed"
	if !c.stopDaemonWork(ctx, profiles, o) {
		message += fmt.Sprintf(", but %s's daemon did not confirm that its turn has stopped", o.profile.Name)
	}
	processes := ownProcesses(o.snapshot.Processes())
	if err := t.Close(ctx); err != nil && !errors.Is(err, terminal.ErrClosed) {
		return w, "", err
	}
	if left := describe(slices.Concat(endProcesses(ctx, processes), detachedProcesses(t.Key()))); left != "" {
		message += "; still running: " + left
	}
	return w, message, nil
}

// removeWorktree says what became of the worker's worktree.
func (c *Conductor) removeWorktree(ctx context.Context, w workerRecord, tabs []terminal.Terminal, discardIgnored bool) string {
	if user := c.userOf(w.Worktree, tabs, true); user != "" {
		return fmt.Sprintf("its worktree %s was kept, since %s is in it", w.Worktree.Path, user)
	}
	removal := w.Worktree.Remove(ctx, discardIgnored)
	if removal.OnlyIgnored && w.Label != "" && w.Project == c.config.Project {
		return advice.Note(ctx, removal.Message, "to remove it with them, call %s with target=%q and %s=true", advice.Close, w.Label, advice.Option("discardIgnored"))
	}
	return removal.Message
}
