package conductor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/agents"
)

// watch follows one tab's turns, for a wait or between calls.
type watch struct {
	*Conductor
	tab      terminal.Terminal
	profiles agents.Profiles
	// turnID is the turn that is waited for; "" means the last.
	turnID string
	// pattern, if set, is tried on the answer so far. forAnswer says that the
	// answer's end also ends the wait.
	pattern   func(string) (bool, error)
	forAnswer bool

	now observation
	// The state has held since stateSince, and the text since textSince.
	text                  string
	stateSince, textSince time.Time
	// judged is the time up to which the tab was last judged.
	judged time.Time

	turns []turn
	// loaded is when the turns' record was written, as of the last load.
	loaded time.Time
	// pinned is the last turn whose transcript this watch has stored.
	pinned string
	// answers holds each turn's answer on the screen. It is nil once that has changed.
	answers []agents.Answer
	// lastAnswers is kept for when the tab closes, and searched is when it was read.
	lastAnswers []agents.Answer
	searched    time.Time

	// over says that the turn has ended, stopped that the tab asks or has exited.
	over, stopped, matched bool
}

// done reports whether the tab has reached what is waited for.
func (w *watch) done() bool { return w.matched || w.stopped || w.over && w.forAnswer }

// update judges the tab. One that has long been quiet is judged less often,
// since that asks the kernel about its processes.
func (w *watch) update(ctx context.Context, u terminal.Update) error {
	const longestPause = 500 * time.Millisecond
	if u.Changed {
		w.see(w.interpret(w.profiles, w.tab, u.Snapshot), u.AsOf)
	} else if u.AsOf.Sub(w.judged) <= min(u.AsOf.Sub(w.textSince)/10, longestPause) {
		return nil
	}
	w.judged = u.AsOf
	w.reloadTurns()
	if err := w.closeEarlier(ctx); err != nil {
		return err
	}
	p := w.progress()
	if needsAnswer := p.atRest() && !p.logShowsEnd() || w.pattern != nil && !w.matched; needsAnswer {
		fresh := w.answers == nil
		if err := w.readAnswers(ctx); err != nil {
			return err
		}
		if p = w.progress(); fresh {
			if err := w.tryPattern(p.evidence); err != nil {
				return err
			}
		}
	}
	if i := w.awaited(); i >= 0 && i < len(w.turns)-1 { // a later turn has followed
		w.over = w.turns[i].Result != nil || p.over()
	} else {
		w.over = p.over()
	}
	w.stopped = p.stopped()
	w.pinTranscript(ctx, p.turn)
	if !p.logged.Followed { // after a later turn, the agent may be in another conversation
		w.setConversation(&w.now, p.logged.Conversation)
	}
	return nil
}

// pinTranscript stores which file has a turn, once that is known. It could not be
// found out again after the agent has exited.
func (w *watch) pinTranscript(ctx context.Context, t turn) {
	if t.Transcript == nil || t.Transcript.Path == "" || w.pinned == t.ID || w.now.snapshot.Closed {
		return
	}
	w.pinned = t.ID
	_ = w.updateTurn(ctx, w.tab, t.ID, func(stored *turn) { stored.Transcript = t.Transcript })
}

// see notes when the state and the text last changed.
func (w *watch) see(o observation, at time.Time) {
	text := o.picture()
	if o.profile.HasBox() { // a footer may have a clock
		text = fmt.Sprint(o.Transcript)
	}
	if o.State != w.now.State {
		w.stateSince = at
	}
	if text != w.text || o.State != w.now.State {
		w.text, w.textSince, w.answers = text, at, nil
	}
	w.now = o
}

func (w *watch) reloadTurns() {
	written := w.fact(w.tab, &turnLog{}).Modified()
	// A file's time is coarse, so a recent one may hide a second write. The record
	// of a tab that has closed may be gone, and is still needed.
	mayHaveChanged := !written.Equal(w.loaded) || time.Since(written) < steadyTime || written.IsZero()
	if !mayHaveChanged || w.now.snapshot.Closed && w.turns != nil {
		return
	}
	turns := w.loadTurns(w.tab)
	if lastTurn(turns).ID != lastTurn(w.turns).ID {
		w.answers, w.lastAnswers = nil, nil
		if w.turns != nil { // the screen may not show the new turn yet
			w.textSince = w.judged
		}
	}
	w.turns, w.loaded = turns, written
}

// awaited returns the index of the turn that is waited for, or -1.
func (w *watch) awaited() int {
	if w.turnID == "" {
		return len(w.turns) - 1
	}
	return indexOfTurn(w.turns, w.turnID)
}

// progress is that of the last turn.
func (w *watch) progress() progress {
	last := lastTurn(w.turns)
	return progress{
		now: w.now, turn: last, evidence: w.evidence(len(w.turns) - 1), activity: w.now.snapshot.Activity,
		age: w.judged.Sub(last.At), held: w.judged.Sub(w.stateSince), quiet: w.judged.Sub(w.textSince),
	}
}

// evidence is that of the turn at an index. For -1, the screen is the answer.
func (w *watch) evidence(i int) evidence {
	if i < 0 {
		return evidence{screen: agents.Answer{Text: strings.Join(w.now.Transcript, "\n"), Fresh: true}}
	}
	e := evidence{logged: loggedTurn(w.now, w.turns[i])}
	if isLast := i == len(w.turns)-1; isLast && w.turns[i].LeftRunning && e.logged.Followed && w.now.State != agents.Exited {
		// When that background work ended, the agent took another turn by itself, whose answer is the
		// fuller one.
		e.logged = w.now.agent().Latest()
	}
	if i < len(w.lastAnswers) {
		e.screen = w.lastAnswers[i]
	}
	return e
}

// readAnswers reads the scrollback, once for each change of the screen.
func (w *watch) readAnswers(ctx context.Context) error {
	if w.answers != nil || w.now.snapshot.Closed {
		return nil
	}
	if len(w.turns) == 0 {
		w.answers = []agents.Answer{}
		return nil
	}
	o, err := w.observe(ctx, w.profiles, answerHistory, w.tab)
	if err == nil && !o.snapshot.Closed {
		w.answers, w.searched = screenAnswers(o, w.turns), w.judged
		w.lastAnswers = w.answers
	}
	return err
}

func (w *watch) tryPattern(last evidence) (err error) {
	if w.pattern != nil && !w.matched && last.screen.Fresh {
		w.matched, err = w.pattern(last.screen.Text)
	}
	if w.pattern != nil && !w.matched && err == nil && last.logShowsEnd() {
		w.matched, err = w.pattern(last.logged.Answer)
	}
	return err
}

// closeEarlier stores the answer of each turn that a later one has followed,
// before it scrolls out of the terminal.
func (w *watch) closeEarlier(ctx context.Context) error {
	const searchInterval = time.Second
	isOpen := func(t turn) bool { return t.Result == nil }
	if len(w.turns) < 2 || !slices.ContainsFunc(w.turns[:len(w.turns)-1], isOpen) {
		return nil
	}
	if w.judged.Sub(w.searched) >= searchInterval {
		if err := w.readAnswers(ctx); err != nil {
			return err
		}
	}
	ended := false
	for i := len(w.turns) - 2; i >= 0; i-- {
		if !isOpen(w.turns[i]) {
			continue
		}
		e, next := w.evidence(i), w.evidence(i+1)
		nextHasBegun := e.logged.Conversation == "" && w.answers != nil && next.screen.Echoed && next.spoke()
		if ended = ended || e.logShowsEnd() || nextHasBegun; !ended {
			continue
		}
		r := resultOf(w.now, w.turns[i], e, true, false)
		// If the record cannot be written, the turn stays open and is read again.
		_ = w.updateTurn(ctx, w.tab, w.turns[i].ID, func(t *turn) {
			if isOpen(*t) {
				w.closeTurn(t, r)
			}
			w.turns[i].Result = t.Result
		})
	}
	return nil
}

// hasEnded reports whether the turn at an index is over.
func (w *watch) hasEnded(i int) bool {
	return i >= 0 && w.turns[i].Result != nil || w.over && i <= w.awaited()
}

// result returns how the turn at an index went, or is going.
func (w *watch) result(i int) result {
	if i < 0 {
		e := w.evidence(i)
		if w.over && w.now.profile != nil { // a person or the command line may have given it a task
			e.logged = w.now.agent().Latest()
		}
		return resultOf(w.now, turn{}, e, w.over, true)
	} else if w.turns[i].Result != nil {
		return w.storedResult(w.turns[i])
	}
	return resultOf(w.now, w.turns[i], w.evidence(i), w.hasEnded(i), i == len(w.turns)-1)
}
