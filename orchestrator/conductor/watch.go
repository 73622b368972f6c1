package conductor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// answerHistory is how far above the screen an answer is looked for.
const answerHistory = 5000

// How long a tab must stay unchanged before that is believed.
const (
	// steadyTime covers the gaps between an agent's steps, and a screen half drawn.
	steadyTime = 400 * time.Millisecond
	// settleTime is the silence that ends the answer of a program without a profile.
	settleTime = 1500 * time.Millisecond
	// noOutputTimeout is the wait for an answer of which there is no sign.
	noOutputTimeout = 5 * time.Second
	// noAnswerTimeout is that wait where an answer must come: a busy agent may not redraw.
	noAnswerTimeout = 30 * time.Second
)

// progress is all that decides whether a turn has finished.
type progress struct {
	now    observation
	turn   turn
	answer agents.Answer
	// age is the time since the dispatch, and quiet the time since the text changed.
	age, quiet time.Duration
	activity   func() prompts.Activity
}

func (p progress) spoke() bool { return p.answer.Fresh && p.answer.Text != "" }

// watch follows one tab through a wait.
type watch struct {
	*Conductor
	profiles agents.Profiles
	pattern  func(string) (bool, error)
	forIdle  bool

	now observation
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

func (w *watch) update(ctx context.Context, l observation) error {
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
	case w.matched, l.snapshot.Ended:
		w.done = true
	case l.State == agents.Blocked, l.State == agents.Exited:
		w.done = time.Since(w.stateSince) >= steadyTime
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
	if l.State == agents.Working || time.Since(w.stateSince) < steadyTime {
		return false, nil
	}
	if l.profile.HasBox() && l.State != agents.Unknown && !w.load(l.Terminal, &turn{}) {
		return true, nil // nothing was asked, and a greeting may be animated
	}
	if quiet < steadyTime {
		return false, nil
	}
	if err := w.readAnswer(ctx); err != nil {
		return false, err
	}
	return l.kind().finished(progress{l, w.last, w.answer, time.Since(w.last.At), quiet, l.snapshot.Activity}), nil
}

// readAnswer reads the scrollback, once for each change of the screen.
func (w *watch) readAnswer(ctx context.Context) error {
	if w.answerRead || w.now.snapshot.Closed {
		return nil
	}
	w.last = turn{}
	if w.answerRead = true; !w.load(w.now.Terminal, &w.last) {
		w.answer = agents.Answer{Text: strings.Join(w.now.Transcript, "\n"), Fresh: true}
		return nil
	}
	l, err := w.observe(ctx, w.profiles, answerHistory, w.now.Terminal)
	if err == nil && !l.snapshot.Closed {
		w.answer = l.kind().answer(l, w.last)
	}
	return err
}
