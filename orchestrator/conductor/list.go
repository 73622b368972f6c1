package conductor

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/terminal"
)

// List returns the tabs. The notes say what could not be read: one backend's
// failure does not hide the other's tabs.
func (c *Conductor) List(ctx context.Context, call api.Call, request api.ListTabs) (tabs []api.Tab, notes []string, err error) {
	if request.Gone || request.Changes {
		c.roster.FollowRename()
	}
	listing := c.terminals.Listing()
	found, failures := listing.Only(ctx, request.Backend)
	if len(found) == 0 && len(failures) > 0 {
		return nil, nil, failures[0]
	}
	profiles, mistake := c.Profiles()
	shown := slices.DeleteFunc(slices.Clone(found), func(t terminal.Terminal) bool { return t.Hidden })
	snapshots, err := terminal.Snapshots(ctx, 0, shown...)
	if err != nil {
		return nil, nil, err
	}
	// Judging a tab reads /proc and its agent's files, so all cores share the work.
	observations, tabs := make([]observation, len(shown)), make([]api.Tab, len(shown))
	var judging errgroup.Group
	judging.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range shown {
		judging.Go(func() error {
			observations[i] = c.interpret(profiles, t, snapshots[i])
			if tabs[i] = c.entry(observations[i]); request.Changes && tabs[i].Branch != "" {
				birth, _ := c.roster.Birth(t.Key())
				tabs[i].Changes = ChangesIn(ctx, birth.Worktree)
			}
			if request.Details {
				tabs[i].Task, tabs[i].Question = lastTurn(c.loadTurns(t)).task(), questionWithin(observations[i].question, outputLimit)
			}
			return nil
		})
	}
	_ = judging.Wait()
	c.terminals.Introduce(shown...)
	me, unreadable := c.caller(ctx, call.Caller, listing)
	for i, o := range slices.Backward(observations) {
		if o.snapshot.Closed {
			tabs = slices.Delete(tabs, i, i+1)
		} else {
			tabs[i].Self = me.owns(ctx, o) != ""
		}
	}
	return tabs, notesOf(append(failures, mistake, unreadable)...), nil
}

func (c *Conductor) entry(o observation) api.Tab {
	entry := api.Tab{
		Window: o.Window, Tab: o.Tab, Label: o.Label, TTY: o.TTY, Runtime: o.runtime,
		Target: o.Ref(), Backend: o.Backend, State: o.State, Cwd: o.Cwd,
	}
	spawned, isWorker := c.roster.Birth(o.Key())
	if isWorker {
		entry.Label = cmp.Or(spawned.Label, entry.Label)
		if w, known := c.roster.OfTab(o.Key()); known {
			entry.Project = w.Project
		}
	}
	if spawned.Worktree != nil {
		entry.Branch = spawned.Worktree.Branch
	}
	if id := o.conversation(); id != "" {
		entry.ResumeUUID = &id
		// A person may have begun a new conversation there, which a resume should reopen.
		if isWorker && id != o.lastConversation {
			c.setConversation(&o, o.agent().Latest().Conversation)
		}
	}
	return entry
}

func notesOf(problems ...error) (notes []string) {
	for _, problem := range problems {
		if problem != nil {
			notes = append(notes, problem.Error())
		}
	}
	return notes
}
