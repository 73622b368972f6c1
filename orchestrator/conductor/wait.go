package conductor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cuemux/panes/probe"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// How long a tab must look the same before that is believed.
const (
	// steady covers the gaps between an agent's steps, and a screen half drawn.
	steady = 400 * time.Millisecond
	// settled is the silence that ends the answer of a program without a profile.
	settled = 1500 * time.Millisecond
	// speechless is the wait for an answer of which there is no sign.
	speechless = 5 * time.Second
)

// Until is what ends a wait, beside a dialog, an exit and the pattern.
type Until string

// The ends of a wait. Only UntilIdle adds one; the others name what is hoped for.
const (
	UntilIdle    Until = "idle"
	UntilPattern Until = "pattern"
	UntilBlocked Until = "blocked"
	UntilExited  Until = "exited"
)

// WaitRequest says what to wait for.
type WaitRequest struct {
	Tabs []Address
	// Until is UntilIdle if empty.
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
	case request.Until == UntilPattern && request.Pattern == "":
		return Waited{}, nil, errors.New("until=pattern needs a pattern")
	}
	known := c.survey()
	var places []place
	for _, a := range request.Tabs {
		p, err := known.find(ctx, a)
		if err != nil {
			return Waited{}, nil, err
		}
		if !slices.ContainsFunc(places, func(other place) bool { return other.target == p.target }) {
			places = append(places, p)
		}
	}
	profiles, mistake := c.profiles()
	notes := notesOf(mistake)
	if request.Timeout > longestWait {
		notes = append(notes, "timeout was lowered to the limit of 600 s")
	}
	waited, err := c.await(ctx, request, profiles, places...)
	return waited, notes, err
}

func (c *Conductor) await(ctx context.Context, request WaitRequest, profiles agents.Profiles, places ...place) (Waited, error) {
	var pattern func(string) (bool, error)
	if request.Pattern != "" {
		var err error
		if pattern, err = compilePattern(request.Pattern); err != nil {
			return Waited{}, err
		}
	}
	watches := make([]*watch, len(places))
	for i := range places {
		places[i].screen = nil
		watches[i] = &watch{Conductor: c, profiles: profiles, pattern: pattern, forIdle: request.Until == "" || request.Until == UntilIdle}
	}
	started := time.Now()
	for {
		asked := time.Now()
		looks, err := c.lookAt(ctx, profiles, 0, places...)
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
		if reached || waited >= min(request.Timeout, longestWait) {
			return report(ctx, watches, !reached)
		}
		// A long wait looks less often, and so does one whose looks are dear, as in iTerm2.
		usual, dear := min(50*time.Millisecond+waited/50, 250*time.Millisecond), min(3*time.Since(asked), waited/10, time.Second)
		if err := pause(ctx, max(usual, dear)); err != nil {
			return Waited{}, err
		}
	}
}

func report(ctx context.Context, watches []*watch, timedOut bool) (Waited, error) {
	result := Waited{TimedOut: timedOut}
	for _, w := range watches {
		if err := w.readAnswer(ctx); err != nil {
			return Waited{}, err
		}
		text := w.answer.Text
		switch screen := strings.Join(tail(w.now.visible.Lines, 30), "\n"); {
		case w.now.gone:
			text = strings.TrimSpace(text + "\n[the tab has closed]")
		case w.now.State == agents.Blocked && !strings.Contains(text, strings.TrimSpace(w.now.Dialog)):
			text = screen
		case !w.done && !w.answer.Fresh: // it may be the answer before
			text = ""
		case w.answer.Cut:
			text = "[the start of the answer has scrolled out of the terminal]\n" + text
		}
		result.Tabs = append(result.Tabs, WaitedTab{w.now.target, w.now.State, w.done, clip(text, outputLimit/len(watches))})
	}
	return result, nil
}

// watch follows one tab through a wait.
type watch struct {
	*Conductor
	profiles agents.Profiles
	pattern  func(string) (bool, error)
	forIdle  bool

	now look
	// last is the last dispatch; its At is zero if there was none.
	last turn
	// The state has held since stateSince, and the text too since textSince.
	text                  string
	stateSince, textSince time.Time
	// answer is that of the text, if answerRead.
	answer              agents.Answer
	answerRead, matched bool
	done                bool
}

func (w *watch) update(ctx context.Context, l look) error {
	text := l.picture()
	if l.profile.HasBox() { // a footer may have a clock
		text = fmt.Sprint(l.Transcript)
	}
	if l.State != w.now.State {
		w.stateSince = time.Now()
	}
	changed := text != w.text || l.State != w.now.State
	if w.now = l; changed {
		w.text, w.textSince, w.answerRead = text, time.Now(), false
	}
	if changed && w.pattern != nil && !w.matched {
		err := w.readAnswer(ctx)
		if err == nil && w.answer.Fresh {
			w.matched, err = w.pattern(w.answer.Text)
		}
		if err != nil {
			return err
		}
	}
	var err error
	switch {
	case w.matched, l.gone, l.shown.dead:
		w.done = true
	case l.State == agents.Blocked, l.State == agents.Exited:
		w.done = time.Since(w.stateSince) >= steady
	case w.forIdle:
		w.done, err = w.hasAnswered(ctx)
	default:
		w.done = false
	}
	return err
}

// hasAnswered reports whether the tab has come to rest after its last dispatch.
func (w *watch) hasAnswered(ctx context.Context) (bool, error) {
	l, quiet := w.now, time.Since(w.textSince)
	if l.State == agents.Working || time.Since(w.stateSince) < steady {
		return false, nil
	}
	if l.profile.HasBox() && l.State != agents.Unknown && !w.recall(l.place, &turn{}) {
		return true, nil // nothing was asked, and a greeting may be animated
	}
	if quiet < steady {
		return false, nil
	}
	if err := w.readAnswer(ctx); err != nil {
		return false, err
	}
	spoke := w.answer.Fresh && w.answer.Text != ""
	switch {
	case l.profile.HasBox() && l.State == agents.Idle && w.last.Queued:
		return spoke && w.answer.Echoed || quiet >= speechless, nil
	case l.profile.HasBox() && l.State == agents.Idle:
		return spoke || time.Since(w.last.At) >= speechless, nil
	case l.profile.HasBox(): // a draft or a menu hides the signs of work
		return quiet >= speechless && len(l.visible.Lines) > 0, nil
	case w.isBusy():
		return false, nil
	case l.runtime == runtimeShell:
		return true, nil
	}
	return spoke && quiet >= settled || quiet >= speechless, nil
}

// isBusy reports whether a silent program without a profile is still at work.
func (w *watch) isBusy() bool {
	l := w.now
	if len(l.tree) == 0 {
		return false
	}
	activity := probe.ActivityAt(l.tty, l.tree[0].PID)
	commandRuns := w.last.ToShell && l.runtime != runtimeShell && !l.line.Raw
	return activity == prompts.Busy || activity != prompts.Reading && commandRuns
}

// readAnswer reads the scrollback, once for each change of the screen.
func (w *watch) readAnswer(ctx context.Context) error {
	if w.answerRead || w.now.gone {
		return nil
	}
	w.last = turn{}
	if w.answerRead = true; !w.recall(w.now.place, &w.last) {
		w.answer = agents.Answer{Text: strings.Join(w.now.Transcript, "\n"), Fresh: true}
		return nil
	}
	l, err := w.lookAtOne(ctx, w.profiles, markedHistory, w.now.place)
	switch {
	case err != nil || l.gone:
		return err
	case !l.profile.HasBox():
		w.answer = w.last.Mark.Output(l.Transcript, l.runtime == runtimeShell && l.State != agents.Working && l.Dialog == "")
	default:
		w.answer = l.profile.Answer(l.Transcript, w.last.Mark)
		if w.last.Queued && !w.answer.Echoed { // what is new may still be the turn before
			w.answer.Fresh = false
		}
	}
	return nil
}
