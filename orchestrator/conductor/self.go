package conductor

import (
	"context"
	"fmt"
	"slices"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/agents"
)

// caller tells the caller's own tab from the others. To the terminal layer's
// check it adds the conversation's id and the conductor file.
type caller struct {
	*Conductor
	api.Caller
	self    terminal.Self
	listing *terminal.Listing
	file    conductorFile
}

// caller describes who is calling. Its result is usable even beside the error, which says that the
// conductor file cannot be read.
func (c *Conductor) caller(ctx context.Context, who api.Caller, listing *terminal.Listing) (caller, error) {
	file, err := readConductorFile()
	return caller{c, who, c.terminals.Self(ctx, who), listing, file}, err
}

// owns says why the tab counts as the caller's own, or returns "".
func (me caller) owns(ctx context.Context, o observation) string {
	switch why := me.self.Owns(o.snapshot); {
	case why != "":
		return why
	case o.resumeID != "" && o.resumeID == normalID(me.Thread):
		return "it has the calling conversation's id"
	case o.resumeID != "" && slices.Contains(me.file.ids, o.resumeID):
		return "its resume id is in " + me.file.path
	case me.file.window > 0 && me.isInFile(ctx, o.Target):
		return "its window and tab are the conductor's in " + me.file.path
	}
	return ""
}

// isInFile reports whether the target is at the window and tab that the conductor file names. With
// split panes that covers every pane of the tab.
func (me caller) isInFile(ctx context.Context, target string) bool {
	tabs, _ := me.listing.Of(ctx, me.listing.Numbered(ctx))
	return slices.ContainsFunc(tabs, func(t terminal.Terminal) bool {
		return t.IsAt(me.file.window, me.file.tab) && (t.Target == target || t.Mirrors == target)
	})
}

// mayOwn reports whether the tab could be that of a caller which runs in a daemon. The caller is in
// mid-turn, so its tab is a working one, and not one of its own workers.
func (me caller) mayOwn(ctx context.Context, o observation) bool {
	thread, client := me.Thread, clients.Calling(me.Client)
	mayBeCalling := o.profile.SharesDaemon() && o.runtime == o.profile.Name && (o.State == agents.Working || o.State == agents.Unknown)
	mayBeInDaemon := thread != "" && (client == nil || client.MayUseDaemon)
	if !mayBeInDaemon || !mayBeCalling || me.self.InPane() {
		return false
	}
	tabs, _ := me.listing.All(ctx)
	if slices.ContainsFunc(tabs, func(t terminal.Terminal) bool { return me.self.RunsIn(t.TTY) }) {
		return false
	}
	spawned, isWorker := me.roster.Birth(o.Key())
	return !isWorker || spawned.Thread != thread
}

// refuseSelf returns why nothing may be typed into the tab, whatever the caller asks.
func (c *Conductor) refuseSelf(ctx context.Context, who api.Caller, listing *terminal.Listing, o observation) error {
	if o.Untouchable != nil {
		return fmt.Errorf("refused: %w", o.Untouchable)
	}
	me, unreadable := c.caller(ctx, who, listing)
	if why := me.owns(ctx, o); why != "" {
		return advice.Errorf("refuse-self: %s is the conductor's own tab (%s)", o.Ref(), why).Next("choose another from %s", advice.ListTabs)
	}
	if me.mayOwn(ctx, o) {
		return advice.Errorf("refuse-self: %s does not tell which tab is calling, and %s is a working %[1]s, so it may be your own", o.runtime, o.Ref()).
			Next("call %s on it first, or start %s with %s", advice.WaitTabs, o.runtime, o.profile.NoDaemonFlag())
	}
	return unreadable
}
