package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/roster"
	"cuemux/orchestrator/internal/terminal"
)

// found is a worker, open or not.
type found struct {
	roster.Worker
	// tab is nil if it has none. isRecorded is false for a tab that only tmux or the first release knows as a worker's.
	tab        *terminal.Terminal
	isRecorded bool
}

// find returns the worker at an address, which may be the label or the old id of one whose tab is gone.
func (ws *Workers) find(ctx context.Context, listing *terminal.Listing, a api.Address) (found, error) {
	ws.roster.FollowRename()
	t, err := listing.Find(ctx, a)
	if lost, isLost := errors.AsType[*roster.LostError](err); isLost {
		return found{Worker: lost.Worker, isRecorded: true}, nil
	}
	labelled, known := ws.roster.Load(a.Target)
	if err == nil {
		if w, recorded := ws.roster.OfTab(t.Key()); recorded {
			return found{w, &t, true}, nil
		} else if w, recorded := ws.roster.Load(t.Label); recorded && ws.isHalfOpened(t, w) {
			return found{w, &t, true}, nil
		} else if birth, born := ws.roster.Birth(t.Key()); born || t.IsWorker() {
			return found{roster.Worker{Label: t.Label, Tab: roster.Tab{TabKey: t.Key()}, Worktree: birth.Worktree}, &t, false}, nil
		}
		err = advice.Errorf("refused: %s did not make %s, so it is no worker", cmp.Or(advice.Say(ctx, "%s", advice.Spawn), "cuemux"), t.Ref()).Next("ask its owner")
	}
	if tabs, _ := listing.All(ctx); known && !labelled.IsOpen(tabs) {
		return found{Worker: labelled, isRecorded: true}, nil
	}
	return found{}, err
}

func (f found) errIfNoWorktree() error {
	if f.Worktree == nil {
		return fmt.Errorf("the worker %q has no worktree of its own, so no branch holds its work", f.Label)
	}
	return nil
}

// Diff returns all that a worker has changed in its worktree, committed or not.
func (ws *Workers) Diff(ctx context.Context, call api.Call, request api.Diff) (patch string, err error) {
	f, err := ws.find(ctx, ws.terminals.Listing(), request.Address)
	if err == nil {
		err = f.errIfNoWorktree()
	}
	if err != nil {
		return "", err
	}
	f.Worktree.Git = ws.git(ctx, call)
	w, paths, concealed := f.Worktree, slices.Clone(request.Paths), ""
	w.FollowBranches(ctx)
	if call.Policy.Agent != "" && !request.Stat {
		names, err := w.DiffNames(ctx, paths)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			if guard.Conceals(call, filepath.Join(w.Path, name)) || guard.Conceals(call, filepath.Join(w.Repository, name)) {
				paths, concealed = append(paths, ":(exclude,literal)"+name), concealed+guard.Concealed(name)
			}
		}
	}
	if patch, err = w.Diff(ctx, request.Stat, paths); patch != "" {
		patch += "\n"
	}
	return concealed + patch, err
}
