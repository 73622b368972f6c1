package conductor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cuemux/orchestrator"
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

// Until is what ends a wait, beside a dialog, an exit and the pattern.
type Until string

// The ends of a wait that change it. "blocked" and "exited" only name what is
// hoped for, since either ends every wait.
const (
	untilIdle    Until = "idle"
	untilPattern Until = "pattern"
)

// WaitRequest says what to wait for.
type WaitRequest struct {
	Tabs []Address
	// Turn, with one tab, waits for that dispatch and not for the last.
	Turn string
	// Until is "idle" if empty.
	Until Until
	// Pattern is a JavaScript regular expression for text newer than the last dispatch.
	Pattern string
	// All waits for every tab, not for the first.
	All     bool
	Timeout time.Duration
}

// Waited is the end of a wait.
type Waited struct {
	TimedOut bool        `json:"timedOut"`
	Tabs     []WaitedTab `json:"tabs"`
	Error    string      `json:"error,omitempty"`
}

// Wait waits until one tab or task, or all, has answered its last dispatch, asks
// a question or has exited.
func (c *Conductor) Wait(ctx context.Context, request WaitRequest) (Waited, []string, error) {
	switch {
	case len(request.Tabs) == 0:
		return Waited{}, nil, advice.Errorf("no tab was named").Next("give targets, as %s shows them", advice.ListTabs)
	case len(request.Tabs) > mostWaited:
		return Waited{}, nil, fmt.Errorf("one wait takes at most %d targets", mostWaited)
	case request.Until == untilPattern && request.Pattern == "":
		return Waited{}, nil, errors.New("until=pattern needs a pattern")
	case request.Turn != "" && len(request.Tabs) > 1:
		return Waited{}, nil, errors.New("turn needs exactly one target")
	}
	listing := c.terminals.Listing()
	var tabs []terminal.Terminal
	for _, a := range request.Tabs {
		t, err := listing.Find(ctx, a.ofTerminal())
		if err != nil {
			return Waited{}, nil, err
		}
		if !slices.ContainsFunc(tabs, func(other terminal.Terminal) bool { return other.Target == t.Target }) {
			tabs = append(tabs, t)
		}
	}
	if request.Turn != "" && indexOfTurn(c.loadTurns(tabs[0]), request.Turn) < 0 {
		return Waited{}, nil, fmt.Errorf("%.40q is not one of the last %d turns of %s", request.Turn, keptTurns, tabs[0].Target)
	}
	profiles, mistake := c.profiles()
	notes := notesOf(mistake)
	if limit := c.limitWait(request.Timeout); limit < request.Timeout {
		notes = append(notes, fmt.Sprintf("timeout was lowered to the limit of %g s", limit.Seconds()))
	}
	waited, err := c.await(ctx, request, profiles, tabs...)
	return waited, notes, err
}

func (c *Conductor) limitWait(wait time.Duration) time.Duration {
	return min(c.config.LimitWait(wait), orchestrator.MaxWait)
}

func (c *Conductor) await(ctx context.Context, request WaitRequest, profiles agents.Profiles, tabs ...terminal.Terminal) (Waited, error) {
	var pattern func(string) (bool, error)
	if request.Pattern != "" {
		var err error
		if pattern, err = compilePattern(request.Pattern); err != nil {
			return Waited{}, err
		}
	}
	watches := make([]*watch, len(tabs))
	for i, t := range tabs {
		defer c.holdEvents(t)()
		watches[i] = &watch{
			Conductor: c, tab: t, profiles: profiles, turnID: request.Turn,
			pattern: pattern, forAnswer: request.Until == "" || request.Until == untilIdle,
		}
	}
	// Even the shortest wait is long enough to believe a tab that is already done.
	const shortest, overrun = 2 * steadyTime, 2 * time.Second
	started, poll := time.Now(), c.terminals.Watch(waitGap, tabs...)
	deadline := started.Add(c.limitWait(request.Timeout))
	for {
		updates, err := poll.Next(ctx)
		if err != nil {
			return Waited{}, err
		}
		done, seenLongEnough := 0, true
		for i, w := range watches {
			if err := w.update(ctx, updates[i]); err != nil {
				return Waited{}, err
			}
			if w.done() {
				done++
			}
			seenLongEnough = seenLongEnough && w.judged.Sub(started) >= shortest
		}
		reached := done == len(watches) || done > 0 && !request.All
		if late := time.Since(deadline); reached || late >= 0 && seenLongEnough || late >= overrun {
			return report(ctx, watches, !reached)
		}
	}
}
