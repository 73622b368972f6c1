package conductor

import (
	"context"
	"slices"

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
	s := c.survey()
	if only != "" {
		s.backends = slices.DeleteFunc(slices.Clone(s.backends), func(b backend) bool { return b.name() != only })
	}
	places, failures := s.all(ctx)
	if len(places) == 0 && len(failures) > 0 {
		return nil, nil, failures[0]
	}
	if _, err := s.of(ctx, only); only == ITerm && err != nil {
		return nil, nil, err
	}
	profiles, mistake := c.profiles()
	looks, err := c.lookAt(ctx, profiles, 0, slices.DeleteFunc(places, func(p place) bool { return p.hidden })...)
	if err != nil {
		return nil, nil, err
	}
	me, unreadable := c.caller(ctx, s)
	tabs = []Tab{}
	for _, l := range looks {
		if !l.gone {
			tabs = append(tabs, l.entry(me.is(ctx, l) != ""))
		}
	}
	return tabs, notesOf(append(failures, mistake, unreadable)...), nil
}

func (l look) entry(self bool) Tab {
	entry := Tab{
		Window: l.window, Tab: l.position, Label: l.label, TTY: l.tty, Runtime: l.runtime,
		Target: l.target, Backend: l.on.name(), State: l.State, Cwd: l.cwd, Self: self,
	}
	if l.resumeID != "" {
		entry.ResumeUUID = &l.resumeID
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
