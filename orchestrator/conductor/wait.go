package conductor

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"cuemux/orchestrator"
	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/agents"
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

// WaitedTab is one tab at the end of a wait.
type WaitedTab struct {
	Target string       `json:"target"`
	State  agents.State `json:"state"`
	// Done says that this tab has reached what was waited for.
	Done bool `json:"done"`
	// Contents is the answer to the last dispatch so far, with the dialog if one
	// shows. Without a dispatch it is the screen.
	Contents string `json:"contents"`
}

// Wait waits until one tab, or all, has answered its last dispatch, asks a
// question or has exited.
func (c *Conductor) Wait(ctx context.Context, request WaitRequest) (Waited, []string, error) {
	switch {
	case len(request.Tabs) == 0:
		return Waited{}, nil, errors.New("no tab was named; give targets, as tabs_list shows them")
	case request.Until == untilPattern && request.Pattern == "":
		return Waited{}, nil, errors.New("until=pattern needs a pattern")
	}
	known := c.terminals.Listing()
	var places []terminal.Terminal
	for _, a := range request.Tabs {
		p, err := known.Find(ctx, a)
		if err != nil {
			return Waited{}, nil, err
		}
		if !slices.ContainsFunc(places, func(other terminal.Terminal) bool { return other.Target == p.Target }) {
			places = append(places, p)
		}
	}
	profiles, mistake := c.profiles()
	notes := notesOf(mistake)
	if request.Timeout > orchestrator.MaxWait {
		notes = append(notes, "timeout was lowered to the limit of 600 s")
	}
	waited, err := c.await(ctx, request, profiles, places...)
	return waited, notes, err
}

func (c *Conductor) await(ctx context.Context, request WaitRequest, profiles agents.Profiles, places ...terminal.Terminal) (Waited, error) {
	var pattern func(string) (bool, error)
	if request.Pattern != "" {
		var err error
		if pattern, err = compilePattern(request.Pattern); err != nil {
			return Waited{}, err
		}
	}
	watches := make([]*watch, len(places))
	for i := range places {
		places[i] = places[i].Fresh()
		watches[i] = &watch{Conductor: c, profiles: profiles, pattern: pattern, forIdle: request.Until == "" || request.Until == untilIdle}
	}
	started := time.Now()
	for {
		asked := time.Now()
		looks, err := c.observeAll(ctx, profiles, places)
		if err != nil {
			return Waited{}, err
		}
		done := 0
		for i, w := range watches {
			if err := w.update(ctx, looks[i]); err != nil {
				return Waited{}, err
			}
			if w.done {
				done++
			}
		}
		waited := time.Since(started)
		reached := done == len(watches) || done > 0 && !request.All
		// Even the shortest wait is long enough to believe a tab that is already done.
		if reached || asked.Sub(started) >= min(max(request.Timeout, 2*steadyTime), orchestrator.MaxWait) {
			return report(ctx, watches, !reached)
		}
		// A long wait looks less often, and so does one whose looks are dear, as in iTerm2.
		usual, dear := min(50*time.Millisecond+waited/50, 250*time.Millisecond), min(3*time.Since(asked), waited/10, time.Second)
		if err := clock.Sleep(ctx, max(usual, dear)); err != nil {
			return Waited{}, err
		}
	}
}

// blankRun matches the empty rows above the notice at the bottom of a dead tab.
var blankRun = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n{3,}`) })

func report(ctx context.Context, watches []*watch, timedOut bool) (Waited, error) {
	result := Waited{TimedOut: timedOut}
	for _, w := range watches {
		if err := w.readAnswer(ctx); err != nil {
			return Waited{}, err
		}
		text := w.answer.Text
		switch {
		case w.now.snapshot.Closed:
			text = strings.TrimSpace(text + "\n[the tab has closed]")
		case w.now.State == agents.Blocked && !strings.Contains(text, strings.TrimSpace(w.now.Dialog)):
			text = w.now.lastLines()
		case w.now.State == agents.Exited:
			text = blankRun().ReplaceAllString(text, "\n\n")
		case !w.done && !w.answer.Fresh: // it may be the answer before
			text = ""
		case w.answer.Cut:
			text = "[the start of the answer is no longer in the terminal]\n" + text
		}
		result.Tabs = append(result.Tabs, WaitedTab{w.now.Target, w.now.State, w.done, clip(text, outputLimit/len(watches))})
	}
	return result, nil
}
