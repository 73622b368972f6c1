package conductor

import (
	"context"
	"fmt"
	"slices"

	"cuemux/panes/proc"
	"cuemux/panes/tmux"
	"cuemux/prompts/agents"
)

type threadKey struct{}

// WithThread tells the conductor the id of the calling conversation. Codex
// sends one, and its servers may run in a daemon that belongs to no tab.
func WithThread(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, threadKey{}, id)
}

func threadOf(ctx context.Context) string {
	id, _ := ctx.Value(threadKey{}).(string)
	return id
}

// caller is all that tells the caller's own tab from the others.
type caller struct {
	*Conductor
	survey *survey
	file   conductorFile
	// terminals are those of this process and its ancestors. The environment
	// is no evidence: it may be stripped, or another pane's.
	terminals []uint64
	// viewers are the terminals that show this process's tmux session.
	viewers []uint64
	inPane  bool
}

// caller works even when the conductor file cannot be read, which it reports.
func (c *Conductor) caller(ctx context.Context, s *survey) (*caller, error) {
	me := &caller{Conductor: c, survey: s}
	for _, p := range proc.Lineage() {
		if p.TTY != 0 {
			me.terminals = append(me.terminals, p.TTY)
		}
	}
	if len(me.terminals) > 0 {
		me.findViewers(ctx, c.config.Tmux)
		if around := tmux.Locate(); !me.inPane && around.Socket != "" && around != c.config.Tmux {
			me.findViewers(ctx, around)
		}
	}
	var err error
	me.file, err = readConductorFile()
	return me, err
}

func (me *caller) findViewers(ctx context.Context, server tmux.Server) {
	panes, _ := server.Panes(ctx)
	own, found := tmux.OwnPane(panes)
	if me.inPane = found; !found {
		return
	}
	clients, _ := server.Clients(ctx)
	for _, client := range clients {
		// A window may be linked into several sessions.
		if slices.ContainsFunc(panes, func(p tmux.Pane) bool { return p.ID == own.ID && p.SessionID == client.SessionID }) {
			me.viewers = append(me.viewers, deviceOf(client.TTY))
		}
	}
}

// is says why the tab counts as the caller's own, or returns "".
func (me *caller) is(ctx context.Context, l look) string {
	var device uint64
	if l.State != agents.Exited || l.departed != "" { // a dead pane's tty may be another's by now
		device = deviceOf(l.tty)
	}
	switch {
	case device != 0 && slices.Contains(me.terminals, device):
		return "this server runs in it"
	case device != 0 && slices.Contains(me.viewers, device):
		return "it shows the tmux session that this server runs in"
	case l.resumeID != "" && l.resumeID == normalID(threadOf(ctx)):
		return "it has the calling conversation's id"
	case l.resumeID != "" && slices.Contains(me.file.ids, l.resumeID):
		return "its resume id is in " + me.file.path
	case me.file.window > 0 && me.isFiled(ctx, l):
		return "its window and tab are the conductor's in " + me.file.path
	}
	return ""
}

// isFiled reads the file's numbers as any others. With split panes they cover the whole tab.
func (me *caller) isFiled(ctx context.Context, l look) bool {
	places, _ := me.survey.of(ctx, me.survey.numbered(ctx))
	return slices.ContainsFunc(places, func(p place) bool {
		return p.isAt(me.file.window, me.file.tab) && (p.target == l.target || p.mirrors == l.target)
	})
}

// mayBe reports whether the tab could be the caller's, which cannot be known. An
// agent that makes a call is at work, and is no tab that it spawned itself.
func (me *caller) mayBe(ctx context.Context, l look) bool {
	thread := threadOf(ctx)
	if thread == "" || me.inPane || l.runtime != "codex" || l.State != agents.Working && l.State != agents.Unknown {
		return false
	}
	if places, _ := me.survey.all(ctx); slices.ContainsFunc(places, func(p place) bool { return slices.Contains(me.terminals, deviceOf(p.tty)) }) {
		return false
	}
	var born birth
	return !me.recall(l.place, &born) || born.Thread != thread
}

// refuseSelf returns why nothing may be typed into the tab, whatever the caller asks.
func (c *Conductor) refuseSelf(ctx context.Context, s *survey, l look) error {
	if l.untouchable != "" {
		return fmt.Errorf("refused: %s", l.untouchable)
	}
	me, unreadable := c.caller(ctx, s)
	if why := me.is(ctx, l); why != "" {
		return fmt.Errorf("refuse-self: %s is the conductor's own tab (%s); choose another from tabs_list", l.target, why)
	}
	if me.mayBe(ctx, l) {
		return fmt.Errorf("refuse-self: Codex does not tell which tab is calling, and %s is a working Codex, so it may be your own; "+
			"call tabs_wait on it first, or start Codex with --no-daemon", l.target)
	}
	return unreadable
}
