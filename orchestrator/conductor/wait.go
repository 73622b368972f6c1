package conductor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/agents"
)

const (
	// waitGap is the least time between two snapshots of a busy tab during a wait.
	waitGap = 150 * time.Millisecond
	// mostWaited keeps a wait's result within bounds.
	mostWaited = 300
)

// Wait waits until one tab or task, or all, has answered its last dispatch, asks
// a question or has exited.
func (c *Conductor) Wait(ctx context.Context, caller api.Caller, request api.WaitTabs) (api.Waited, []string, error) {
	switch {
	case len(request.Tabs) == 0:
		return api.Waited{}, nil, advice.Errorf("no tab was named").Next("give targets, as %s shows them", advice.ListTabs)
	case len(request.Tabs) > mostWaited:
		return api.Waited{}, nil, fmt.Errorf("one wait takes at most %d targets", mostWaited)
	case request.Until == api.UntilPattern && request.Pattern == "":
		return api.Waited{}, nil, errors.New("until=pattern needs a pattern")
	case request.Turn != "" && len(request.Tabs) > 1:
		return api.Waited{}, nil, errors.New("turn needs exactly one target")
	}
	listing := c.terminals.Listing()
	var tabs []terminal.Terminal
	var lost []api.WaitedTab
	var lostPlaces []int
	for _, a := range request.Tabs {
		t, err := listing.Find(ctx, a)
		if w, isLost := lostIn(err); isLost {
			lostPlaces, lost = append(lostPlaces, len(tabs)+len(lost)), append(lost, c.lostTab(ctx, w, limitFor(caller)/len(request.Tabs)))
			continue
		} else if err != nil {
			return api.Waited{}, nil, err
		}
		if !slices.ContainsFunc(tabs, func(other terminal.Terminal) bool { return other.Target == t.Target }) {
			tabs = append(tabs, t)
		}
	}
	if len(tabs) == 0 {
		return api.Waited{Tabs: lost}, nil, nil
	}
	endsAtOnce := len(lost) > 0 && !request.All
	if endsAtOnce {
		request.Timeout = 0
	}
	if request.Turn != "" && indexOfTurn(c.loadTurns(tabs[0]), request.Turn) < 0 {
		return api.Waited{}, nil, fmt.Errorf("%.40q is not one of the last %d turns of %s", request.Turn, keptTurns, tabs[0].Ref())
	}
	profiles, mistake := c.Profiles()
	notes := notesOf(mistake)
	if limit := c.config.LimitWait(request.Timeout); limit < request.Timeout {
		notes = append(notes, fmt.Sprintf("timeout was lowered to the limit of %g s", limit.Seconds()))
	}
	waited, err := c.await(ctx, caller, request, profiles, tabs...)
	if err != nil {
		return waited, notes, err
	}
	for i, at := range lostPlaces {
		waited.Tabs = slices.Insert(waited.Tabs, at, lost[i])
	}
	waited.TimedOut = waited.TimedOut && !endsAtOnce
	return waited, notes, nil
}

func (c *Conductor) await(ctx context.Context, caller api.Caller, request api.WaitTabs, profiles agents.Profiles, tabs ...terminal.Terminal) (api.Waited, error) {
	var pattern func(string) (bool, error)
	if request.Pattern != "" {
		var err error
		if pattern, err = compilePattern(request.Pattern); err != nil {
			return api.Waited{}, err
		}
	}
	watches := make([]*watch, len(tabs))
	for i, t := range tabs {
		defer c.holdEvents(t)()
		watches[i] = &watch{
			Conductor: c, tab: t, profiles: profiles, turnID: request.Turn,
			pattern: pattern, forAnswer: request.Until == "" || request.Until == api.UntilIdle,
		}
	}
	// Even a wait of 0 watches a tab for long enough to tell that it is already done.
	const shortest, overrun = 2 * steadyTime, 2 * time.Second
	started, poll := time.Now(), c.terminals.Watch(waitGap, tabs...)
	deadline := started.Add(c.config.LimitWait(request.Timeout))
	for {
		updates, err := poll.Next(ctx)
		if err != nil {
			return api.Waited{}, err
		}
		done, seenLongEnough := 0, true
		for i, w := range watches {
			if err := w.update(ctx, updates[i]); err != nil {
				return api.Waited{}, err
			}
			if w.done() {
				done++
			}
			seenLongEnough = seenLongEnough && w.judged.Sub(started) >= shortest
		}
		reached := done == len(watches) || done > 0 && !request.All
		if late := time.Since(deadline); reached || late >= 0 && seenLongEnough || late >= overrun {
			return report(ctx, caller, watches, !reached)
		}
	}
}
