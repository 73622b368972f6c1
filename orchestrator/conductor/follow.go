package conductor

import (
	"context"
	"slices"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/events"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/agents"
)

// followGap is the least time between two snapshots of a busy tab between calls.
const followGap = 500 * time.Millisecond

// follower publishes one tab's events between calls.
type follower struct {
	// again says that a dispatch has come since the last poll began.
	again bool
	// adopts says that turns which other processes dispatched are published too.
	adopts bool
}

// Follow publishes the events of a tab's turns whose answers no reply has
// returned, whichever process dispatched them. A server does that by itself for
// its own dispatches. It reports whether the tab has such a turn.
func (c *Conductor) Follow(ctx context.Context, target string) bool {
	t, err := c.find(ctx, api.Address{Target: target})
	isOpen := func(t turn) bool { return t.ToAgent && !t.Returned && t.Unsent == "" }
	return err == nil && slices.ContainsFunc(c.loadTurns(t), isOpen) && c.follow(t, true)
}

// follow polls a tab until its last turn is over, for as long as anything
// subscribes. It reports whether anything does.
func (c *Conductor) follow(t terminal.Terminal, adopts bool) bool {
	if !c.events.Subscribed() {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if f := c.followers[t.Key()]; f != nil {
		f.again, f.adopts = true, f.adopts || adopts
		return true
	}
	c.followers[t.Key()] = &follower{adopts: adopts}
	go c.runFollower(t)
	return true
}

func (c *Conductor) runFollower(t terminal.Terminal) {
	// A terminal program that fails for so long is given up.
	const retryPause, mostFailures = 2 * time.Second, 150
	ctx := context.Background()
	profiles, _ := c.Profiles()
	w := &watch{Conductor: c, tab: t, profiles: profiles, forAnswer: true}
	poll := c.terminals.Watch(followGap, t)
	for failures := 0; ; {
		updates, err := poll.Next(ctx)
		if err == nil {
			err = w.update(ctx, updates[0])
		}
		if failures++; err == nil {
			failures = 0
		} else {
			poll = c.terminals.Watch(followGap, t)
			_ = clock.Sleep(ctx, retryPause)
		}
		c.mu.Lock()
		f, isHeld := c.followers[t.Key()], c.holds[t.Key()] > 0
		again, adopts := f.again, f.adopts
		f.again = false
		c.mu.Unlock()
		if again { // judge anew, with the new turn
			w.loaded, w.judged, w.over = time.Time{}, time.Time{}, false
			continue
		}
		published := err == nil && !isHeld && w.publish(ctx, adopts) == nil
		givesUp := failures > mostFailures || !c.events.Subscribed()
		if (published && w.over || givesUp) && c.stopFollowing(t) {
			return
		}
	}
}

// stopFollowing removes a tab's follower and returns true, unless a new dispatch has just come.
func (c *Conductor) stopFollowing(t terminal.Terminal) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.followers[t.Key()].again {
		return false
	}
	delete(c.followers, t.Key())
	return true
}

// holdEvents keeps a tab's events back while a call may still report them itself.
func (c *Conductor) holdEvents(t terminal.Terminal) (release func()) {
	add := func(n int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.holds[t.Key()] += n; c.holds[t.Key()] == 0 {
			delete(c.holds, t.Key())
		}
	}
	add(1)
	return func() { add(-1) }
}

// publish makes an event of each agent's turn that has ended, and of the question
// at which the first open one stands. The source drops repeats.
func (w *watch) publish(ctx context.Context, adopts bool) error {
	if w.over {
		if err := w.readAnswers(ctx); err != nil {
			return err
		}
	}
	for i, t := range w.turns {
		isOurs := adopts || t.Sender == thisProcess()
		if !isOurs || !t.ToAgent || t.Returned || t.Unsent != "" {
			continue
		}
		e := events.Event{Tab: true, Pane: w.tab.Target, Thread: t.Thread, NoWake: t.NoWake}
		e.Key = events.Key{Subject: w.tab.Target, Kind: events.Answered, ID: t.ID}
		switch {
		case t.Result != nil:
			e.State = string(t.Result.Outcome)
		case w.hasEnded(i) && w.now.State == agents.Exited && !w.evidence(i).logShowsEnd():
			e.Kind, e.State = events.Ended, string(agents.Exited)
		case w.hasEnded(i):
			e.State = string(w.result(i).Outcome)
		case w.stopped && w.now.State == agents.Blocked && w.now.Retrying == "":
			e.Kind, e.ID, e.State = events.Asked, w.now.question.ID, string(agents.Blocked)
		default:
			continue
		}
		w.events.Publish(e)
	}
	return nil
}

// silence keeps the end of a tab's open turns from waking the client, which is
// about to end them itself. With onlyFirst, queued turns are left to go on.
func (c *Conductor) silence(t terminal.Terminal, onlyFirst bool) {
	for _, turn := range c.loadTurns(t) {
		if turn.Result != nil {
			continue
		}
		for _, kind := range []events.Kind{events.Answered, events.Ended} {
			c.events.Silence(events.Key{Subject: t.Target, Kind: kind, ID: turn.ID})
		}
		if onlyFirst {
			return
		}
	}
}
