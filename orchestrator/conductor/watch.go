package conductor

import (
	"context"
	"fmt"
	"strings"
	"time"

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
	// frozen is that wait where an answer must come: a busy agent may not redraw.
	frozen = 30 * time.Second
)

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
	age := time.Since(w.last.At)
	switch {
	case l.profile.HasBox() && l.State != agents.Idle: // a draft or a menu hides the signs of work
		return quiet >= speechless && len(l.visible.Lines) > 0, nil
	case l.profile.HasBox() && w.last.Message && w.answer.Text == "":
		return age >= frozen && quiet >= settled, nil
	case l.profile.HasBox() && (w.last.Queued && !spoke || w.last.Message && l.profile.MayGoOn(l.Transcript)):
		return quiet >= speechless, nil
	case l.profile.HasBox():
		return spoke || age >= speechless, nil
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
	activity := l.activity()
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
		w.answer = w.last.Mark.Output(l.Transcript, l.runtime == runtimeShell && l.State != agents.Working && l.Dialog == "" && !agents.WantsMore(l.cursorLine()))
	default:
		w.answer = l.profile.Answer(l.Transcript, w.last.Mark)
		if w.last.Queued && !w.answer.Echoed { // what is new may still be the turn before
			w.answer.Fresh = false
		}
	}
	return nil
}
