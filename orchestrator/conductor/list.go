package conductor

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/agents"
)

// Tab is one entry of a listing.
type Tab struct {
	Window  int    `json:"window"`
	Tab     int    `json:"tab"`
	Label   string `json:"label"`
	TTY     string `json:"tty"`
	Runtime string `json:"runtime"`
	// ResumeUUID is nil unless the agent's current conversation is known.
	ResumeUUID *string      `json:"resumeUuid"`
	Target     string       `json:"target"`
	Backend    Backend      `json:"backend"`
	State      agents.State `json:"state"`
	Cwd        string       `json:"cwd"`
	// Self marks the caller's own tab, into which nothing is typed.
	Self bool `json:"self"`
	// Branch is that of a worker's worktree. Changes is set only on request.
	Branch  string   `json:"branch,omitempty"`
	Changes *Changes `json:"changes,omitempty"`
}

// IsAgent reports whether the tab runs an agent. One behind ssh is known by its
// screen alone, which gives it a state.
func (t Tab) IsAgent() bool {
	if t.Runtime == runtimeSSH {
		return t.State != agents.Unknown && t.State != agents.Exited
	}
	return t.Runtime != runtimeShell && t.Runtime != runtimeUnknown
}

// The states of a worker without a tab. Its Target is its label.
const (
	// Lost means that its tab went without a close, as when tmux or the machine stopped.
	Lost agents.State = "lost"
	// Closed is listed only while the worker's worktree is kept.
	Closed agents.State = "closed"
)

// ListRequest says what to list.
type ListRequest struct {
	// Backend is the only one to list, if set.
	Backend Backend
	// Gone adds this project's workers that have no tab, and Everywhere those of all projects.
	Gone, Everywhere bool
	// Changes compares each worker's worktree with its base, which runs git.
	Changes bool
}

// List returns the tabs of every backend, or of only one.
func (c *Conductor) List(ctx context.Context, only Backend) (tabs []Tab, notes []string, err error) {
	return c.ListWith(ctx, ListRequest{Backend: only})
}

// ListWith returns the tabs. The notes say what could not be read: one backend's
// failure does not hide the other's tabs.
func (c *Conductor) ListWith(ctx context.Context, request ListRequest) (tabs []Tab, notes []string, err error) {
	listing := c.terminals.Listing()
	found, failures := listing.Only(ctx, terminal.Backend(request.Backend))
	if len(found) == 0 && len(failures) > 0 {
		return nil, nil, failures[0]
	}
	profiles, mistake := c.profiles()
	shown := slices.DeleteFunc(slices.Clone(found), func(t terminal.Terminal) bool { return t.Hidden })
	snapshots, err := terminal.Snapshots(ctx, 0, shown...)
	if err != nil {
		return nil, nil, err
	}
	// Judging a tab reads /proc and its agent's files, so all cores share the work.
	observations, tabs := make([]observation, len(shown)), make([]Tab, len(shown))
	var judging errgroup.Group
	judging.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range shown {
		judging.Go(func() error {
			observations[i] = c.interpret(profiles, t, snapshots[i])
			if tabs[i] = c.entry(observations[i]); request.Changes && tabs[i].Branch != "" {
				tabs[i].Changes = c.changesOf(ctx, t)
			}
			return nil
		})
	}
	_ = judging.Wait()
	me, unreadable := c.caller(ctx, listing)
	for i, o := range slices.Backward(observations) {
		if o.snapshot.Closed {
			tabs = slices.Delete(tabs, i, i+1)
		} else {
			tabs[i].Self = me.owns(ctx, o) != ""
		}
	}
	if request.Gone {
		tabs = append(tabs, c.goneWorkers(ctx, request, found)...)
	}
	return tabs, notesOf(append(failures, mistake, unreadable)...), nil
}

func (c *Conductor) entry(o observation) Tab {
	entry := Tab{
		Window: o.Window, Tab: o.Tab, Label: o.Label, TTY: o.TTY, Runtime: o.runtime,
		Target: o.Target, Backend: Backend(o.Backend), State: o.State, Cwd: o.Cwd,
	}
	var spawned spawnRecord
	isWorker := c.load(o.Terminal, &spawned)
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

// goneWorkers returns the lost workers, and the closed ones whose worktree is kept.
func (c *Conductor) goneWorkers(ctx context.Context, request ListRequest, open []terminal.Terminal) (tabs []Tab) {
	for _, w := range c.allWorkers() {
		wanted := (request.Everywhere || w.Project == c.config.Project) && (request.Backend == "" || request.Backend == w.Backend)
		if !wanted || w.isOpen(open) {
			continue
		}
		if w.Closed && (w.Worktree == nil || !w.Worktree.Exists() || c.userOf(w.Worktree, open, false) != "") {
			continue
		}
		tab := Tab{Label: w.Label, Target: w.Label, Runtime: cmp.Or(w.Agent, runtimeUnknown), Backend: w.Backend, State: Lost, Cwd: w.Dir}
		if w.Closed {
			tab.State = Closed
		}
		if id := c.lastConversation(w); id != "" {
			tab.ResumeUUID = &id
		}
		if w.Worktree != nil {
			tab.Branch = w.Worktree.Branch
		}
		if request.Changes {
			tab.Changes = changesIn(ctx, w.Worktree)
		}
		tabs = append(tabs, tab)
	}
	return tabs
}

func notesOf(problems ...error) (notes []string) {
	for _, problem := range problems {
		if problem != nil {
			notes = append(notes, problem.Error())
		}
	}
	return notes
}
