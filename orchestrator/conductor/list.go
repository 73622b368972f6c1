package conductor

import (
	"context"
	"slices"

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
	// ResumeUUID is nil unless the agent's arguments name a conversation.
	ResumeUUID *string      `json:"resumeUuid"`
	Target     string       `json:"target"`
	Backend    Backend      `json:"backend"`
	State      agents.State `json:"state"`
	Cwd        string       `json:"cwd"`
	// Self marks the caller's own tab, into which nothing is typed.
	Self bool `json:"self"`
}

// IsAgent reports whether the tab runs an agent. One behind ssh is known by its
// screen alone, which gives it a state.
func (t Tab) IsAgent() bool {
	if t.Runtime == runtimeSSH {
		return t.State != agents.Unknown && t.State != agents.Exited
	}
	return t.Runtime != runtimeShell && t.Runtime != runtimeUnknown
}

// List returns the tabs of every backend, or of only one. The notes say what
// could not be read: one backend's failure does not hide the other's tabs.
func (c *Conductor) List(ctx context.Context, only Backend) (tabs []Tab, notes []string, err error) {
	listing := c.terminals.Listing()
	found, failures := listing.Only(ctx, only)
	if len(found) == 0 && len(failures) > 0 {
		return nil, nil, failures[0]
	}
	profiles, mistake := c.profiles()
	observations, err := c.observeAll(ctx, profiles, slices.DeleteFunc(found, func(t terminal.Terminal) bool { return t.Hidden }))
	if err != nil {
		return nil, nil, err
	}
	me, unreadable := c.caller(ctx, listing)
	tabs = []Tab{}
	for _, o := range observations {
		if !o.snapshot.Closed {
			tabs = append(tabs, o.entry(me.owns(ctx, o) != ""))
		}
	}
	return tabs, notesOf(append(failures, mistake, unreadable)...), nil
}

func (o observation) entry(self bool) Tab {
	entry := Tab{
		Window: o.Window, Tab: o.Tab, Label: o.Label, TTY: o.TTY, Runtime: o.runtime,
		Target: o.Target, Backend: o.Backend, State: o.State, Cwd: o.Cwd, Self: self,
	}
	if o.resumeID != "" {
		entry.ResumeUUID = &o.resumeID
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
