package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/roster"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/worktree"
)

// closing is one call of [Workers.Close].
type closing struct {
	*Workers
	found
	call    api.Call
	request api.Close
	listing *terminal.Listing
}

// Close ends a tab that Spawn made, with its turn and its commands, and removes its
// worktree unless that holds work. A merge comes first: if it fails, nothing is closed.
func (ws *Workers) Close(ctx context.Context, call api.Call, request api.Close) (ended api.Ended, err error) {
	c := &closing{Workers: ws, call: call, request: request}
	if err := c.look(ctx); err != nil {
		return ended, err
	}
	ended.Label = c.Label
	unlock, err := ws.lockLabel(ctx, cmp.Or(c.Project, ws.roster.Project()), c.Label, lockLimit)
	if err != nil {
		return ended, err
	}
	defer unlock()
	if err := c.look(ctx); err != nil { // A start or a close may have ended meanwhile.
		return ended, err
	}
	if c.Worktree != nil {
		c.Worktree.Git = ws.git(ctx, call)
		c.Worktree.FollowBranches(ctx)
	}
	var landing worktree.Landing
	if request.Merge {
		if landing, err = c.merge(ctx); errors.Is(err, errMergeCutOff) {
			return ended, fmt.Errorf("nothing was closed: %w", err)
		} else if err != nil {
			return ended, fmt.Errorf("nothing was merged or closed: %w", err)
		}
		ended.Merged, ended.Reason = true, landing.Message+"; "
	}
	message, err := c.end(ctx)
	if err != nil {
		return ended, fmt.Errorf("%s%w", ended.Reason, err)
	}
	if ended.Reason += message; c.Worktree != nil {
		ended.Reason += "; " + c.removeWorktree(context.WithoutCancel(ctx), landing)
	}
	return ended, nil
}

// look finds the worker. Only a person may close another project's.
func (c *closing) look(ctx context.Context) (err error) {
	c.listing = c.terminals.Listing()
	if c.found, err = c.find(ctx, c.listing, c.request.Address); err == nil && c.tab != nil && c.call.Caller.OverMCP && c.roster.IsForeign(*c.tab) {
		return fmt.Errorf("refused: %s is a worker of %s; it is closed from there, or by the person", c.tab.Ref(), cmp.Or(c.Project, "another project"))
	}
	return err
}

func (c *closing) merge(ctx context.Context) (landing worktree.Landing, err error) {
	if err := c.errIfNoWorktree(); err != nil {
		return landing, err
	}
	w := c.Worktree
	if c.tab != nil {
		if err := c.conductor.ErrIfAtWork(ctx, c.call, c.listing, *c.tab); err != nil {
			return landing, err
		}
	}
	target, err := w.Target(ctx)
	if err == nil {
		err = c.guard.AdmitMerge(ctx, c.call, w.Repository, w.Branch, target)
	}
	if err != nil {
		return landing, err
	}
	landing, err = c.mergeApart(ctx, w)
	if _, conflicts := errors.AsType[*worktree.ConflictError](err); conflicts {
		err = advice.Errorf("%w", err).Next("have the worker merge %s into its branch and resolve that, then merge again", target)
	}
	return landing, err
}

// end closes the tab, if there is one, ends the worker's processes, and records that.
func (c *closing) end(ctx context.Context) (message string, err error) {
	w, key := c.Worker, c.TabKey
	w.Conversation, message = c.lastConversation(w), fmt.Sprintf("the worker %q is closed", w.Label)
	processes := survivorsOf(w)
	if t := c.tab; t != nil {
		stopped, err := c.conductor.Stop(ctx, c.call, c.listing, *t)
		if err != nil {
			return "", err
		}
		w.Conversation, w.Agent, key = cmp.Or(stopped.Conversation, w.Conversation), cmp.Or(stopped.Agent, w.Agent), t.Key()
		if processes, message = ownProcesses(stopped.Processes), string(t.Ref())+" is closed"; stopped.Doubt != "" {
			message += ", but " + stopped.Doubt
		}
	}
	ctx = context.WithoutCancel(ctx)
	if prompt, isUnfinished := c.conductor.RemainsOf(w).Unfinished(); isUnfinished {
		w.Unfinished = prompt
	}
	if w.Attempt != nil { // A setup may still run, which the next start must know.
		w.Attempt = &roster.Attempt{Setup: w.Attempt.Setup}
	}
	// The record comes first, or a wait for the tab would call it lost.
	if w.Closed, w.FirstTurn = true, nil; c.isRecorded {
		_ = c.roster.Save(w) // if this fails, the worker counts as lost
	}
	if c.tab != nil {
		if err := c.tab.Close(ctx); err != nil && !errors.Is(err, terminal.ErrClosed) {
			if c.isRecorded {
				_ = c.roster.Save(c.Worker)
			}
			return "", err
		}
	}
	if key == "" { // it never had a tab
		return message, nil
	}
	if left := describe(c.config.Home, slices.Concat(endProcesses(ctx, processes), detachedProcesses(key))); left != "" {
		message += "; still running: " + left
	}
	c.config.Home.ForgetTab(key)
	return message, nil
}

// removeWorktree says what became of the worker's worktree.
func (c *closing) removeWorktree(ctx context.Context, landing worktree.Landing) string {
	w := c.Worktree
	var removal worktree.Removal
	err := c.inRepository(ctx, w.Repository, func() error {
		if user := cmp.Or(c.workerIn(w, c.tabs(ctx)), describe(c.config.Home, processesIn(ctx, w))); user != "" {
			return fmt.Errorf("it is in use by %s", user)
		}
		removal = w.Remove(ctx, worktree.RemoveOptions{DiscardIgnored: c.request.DiscardIgnored, Merged: landing.Tip})
		return nil
	})
	switch {
	case err != nil:
		return fmt.Sprintf("the worktree %s was kept: %v", w.Path, err)
	case !removal.OnlyIgnored || !c.isRecorded || !c.roster.Owns(c.Worker):
		return removal.Message
	case c.call.Caller.OverMCP:
		return removal.Message + "; to remove it with them, call again with discardIgnored=true"
	}
	return removal.Message + "; to remove it with them, run this again with --discard-ignored"
}
