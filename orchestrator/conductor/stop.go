package conductor

import (
	"context"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/proc"
	"cuemux/prompts/agents"
)

// stopLimit bounds the keys that stop a daemon's turn.
const stopLimit = 20 * time.Second

// Stopped is a tab whose agent has been readied for its end.
type Stopped struct {
	// Agent is the name of its profile, and Conversation the one that it was in. Both may be "".
	Agent, Conversation string
	// Processes are the tab's, parents first.
	Processes []proc.Process
	// Doubt says why its turn may go on after the tab has closed, or is "".
	Doubt string
}

// Stop readies a tab to be closed: it refuses the caller's own, keeps the end of its
// turns from waking the client, and stops what a daemon does for it.
func (c *Conductor) Stop(ctx context.Context, call api.Call, listing *terminal.Listing, t terminal.Terminal) (Stopped, error) {
	profiles, _ := c.Profiles()
	o, err := c.observe(ctx, profiles, 0, t)
	if err != nil {
		return Stopped{}, err
	}
	if err := c.refuseSelf(ctx, call.Caller, listing, o); err != nil {
		return Stopped{}, err
	}
	stopped := Stopped{Conversation: o.agent().Latest().Conversation}
	if o.profile != nil && o.runtime == o.profile.Name {
		stopped.Agent = o.profile.Name
	}
	c.silence(t, false)
	if !c.stopDaemonWork(context.WithoutCancel(ctx), call, profiles, o) {
		stopped.Doubt = o.profile.Name + "'s daemon did not confirm that its turn has stopped"
	}
	stopped.Processes = o.snapshot.Processes()
	return stopped, nil
}

// ErrIfAtWork refuses a tab whose work is not finished, and the caller's own.
func (c *Conductor) ErrIfAtWork(ctx context.Context, call api.Call, listing *terminal.Listing, t terminal.Terminal) error {
	profiles, _ := c.Profiles()
	o, err := c.observe(ctx, profiles, 0, t)
	switch {
	case err != nil:
		return err
	case o.State == agents.Working, o.State == agents.Blocked:
		return advice.Errorf("the worker is still %s", o.State).Next("%s returns when it is done, or what it asks", advice.WaitTabs)
	}
	return c.refuseSelf(ctx, call.Caller, listing, o)
}

// stopDaemonWork interrupts the turn of an agent whose daemon would carry on
// without the tab, and ends the commands that the daemon runs for it. It reports
// false if the agent was not seen to come to rest.
func (c *Conductor) stopDaemonWork(ctx context.Context, call api.Call, profiles agents.Profiles, o observation) bool {
	if !o.profile.SharesDaemon() || o.runtime != o.profile.Name || slices.Contains(proc.Args(o.process.PID), o.profile.NoDaemonFlag()) {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, stopLimit)
	defer cancel()
	// A first-start dialog has no turn behind it, and Escape there could choose something.
	if o.State == agents.Unknown || o.State == agents.Blocked && len(c.loadTurns(o.Terminal)) == 0 && !o.titleAsks() {
		return true
	}
	keyboard, err := c.guard.Open(ctx, guard.Own(call), o.Terminal, guard.Typing{Keys: []string{"Escape"}})
	if err != nil {
		return false
	}
	defer keyboard.Unlock()
	// Another call may have typed while the lock was awaited.
	if o, err = c.observe(ctx, profiles, 0, o.Terminal); err != nil {
		return false
	}
	command, sent := o.profile.StopCommand(), false
	for rested := 0; ctx.Err() == nil; {
		var keys string
		switch {
		case o.State == agents.Exited:
			return true
		case o.State == agents.Working, o.State == agents.Blocked:
			keys, rested = "\x1b", 0
		case o.State == agents.Draft && o.Draft == command:
			keys, sent = "\r", true
		case o.State == agents.Draft: // Escape puts queued messages back in the box
			keys = strings.Repeat(o.profile.ClearKeys(), 2*strings.Count(o.Draft, "\n")+2)
		case o.State == agents.Idle && o.Background != "" && command != "" && !sent:
			_ = keyboard.Write(ctx, command, terminal.Pasted)
		case o.State == agents.Idle && o.Background == "":
			// It looks idle for a moment after it has taken a message.
			if rested++; rested > 2 {
				return true
			}
		}
		if keys != "" {
			_ = keyboard.Write(ctx, keys, terminal.Typed)
		}
		_ = clock.Sleep(ctx, steadyTime)
		if next, err := c.observe(ctx, profiles, 0, o.Terminal); err == nil {
			o = next
		}
	}
	return false
}

// titleAsks reports whether the tab's title alone shows a question.
func (o observation) titleAsks() bool {
	return o.profile.Read(agents.NewScreen("", o.snapshot.Title)).State == agents.Blocked
}
