package conductor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/agents"
)

// boxLimit is how long an agent may take to show a text that it has read.
const boxLimit = 10 * time.Second

// boxTypist follows a text into an agent's input box and out of it again.
type boxTypist struct {
	*delivery
	profile *agents.Profile
}

func (t boxTypist) enter(ctx context.Context, text string) error {
	t.echo = agents.EchoOf(t.before.Draft + text)
	if err := t.keyboard.Write(ctx, agents.AsMessage(text, t.Force), terminal.Pasted); err != nil {
		return err
	}
	arrived := func() bool { return t.now.Draft != t.before.Draft && t.now.Draft != "" }
	var draft string
	var since time.Time
	_, err := t.await(ctx, boxLimit, func() bool {
		if t.now.Draft != draft || t.now.modes.Unread {
			draft, since = t.now.Draft, time.Now()
		}
		gap := pasteGap
		if !t.profile.Holds(draft, t.echo) { // the rest may be on its way
			gap = returnLimit
		}
		return t.now.State == agents.Blocked || arrived() && time.Since(since) >= gap
	})
	switch {
	case err != nil:
		return err
	case t.profile.HoldsMore(t.now.Draft, t.echo) && !t.Force:
		return fmt.Errorf("other words came into the input box of %s with the text, so Return was not pressed", t.tab.Ref())
	case arrived():
		t.echoed, t.inBox = true, isInBox
		return nil
	case t.now.State == agents.Blocked:
		return t.checkBeforeReturn()
	}
	return fmt.Errorf("the text did not appear in the input box of %s, so Return was not pressed", t.tab.Ref())
}

func (t boxTypist) checkBeforeReturn() error {
	if err := t.checkSameProgram(); err != nil {
		return err
	}
	switch o := t.now; {
	case o.Dialog != "":
		return t.errQuestionAppeared()
	case o.State == agents.Unknown:
		return fmt.Errorf("the input box of %s disappeared, so Return was not pressed", o.Ref())
	case o.State == agents.Working && t.profile.QueueKey() == "":
		return fmt.Errorf("%s began to work and has no queue, so Return was not pressed", o.Ref())
	}
	return nil
}

func (t boxTypist) submitKey() string {
	if t.now.State == agents.Working {
		return t.profile.QueueKey()
	}
	return "\r"
}

func (t boxTypist) awaitTaken(ctx context.Context, ready observation) (bool, error) {
	if !t.echoed {
		return echoTypist{t.delivery}.awaitTaken(ctx, ready)
	}
	// A box that is missing may only be half drawn, unless a dialog explains it.
	taken, err := t.await(ctx, returnLimit, func() bool {
		return t.now.Draft == "" && t.now.State != agents.Unknown || t.now.process.PID != t.before.process.PID
	})
	if !taken {
		return false, err
	}
	// If this write fails, a text that comes back to the box is merely taken for a person's draft.
	_ = t.updateTurn(ctx, t.tab, t.turn.ID, func(stored *turn) { stored.Submitted = checksum(ready.Draft) })
	if !t.turnShows() {
		_, _ = t.await(ctx, noOutputTimeout, t.turnShows)
	}
	return true, nil
}

// clearPutBack empties an input box that holds the text of our own interrupted turn.
func (d *delivery) clearPutBack(ctx context.Context) error {
	o, last := d.now, lastTurn(d.turns)
	if last.Submitted == "" || o.State != agents.Draft || o.profile.ClearKeys() == "" {
		return nil
	}
	answers := screenAnswers(o, d.turns)
	if !last.wasPutBack(o, evidence{answers[len(answers)-1], loggedTurn(o, last)}) {
		return nil
	}
	// Each press of the keys clears one row or one line break, and a tall text scrolls in the box, so
	// it may take several rounds.
	const mostRounds = 100
	var err error
	changed := true
	for round := 0; err == nil && changed && d.now.State == agents.Draft && round < mostRounds; round++ {
		draft := d.now.Draft
		if err = d.keyboard.Write(ctx, strings.Repeat(o.profile.ClearKeys(), 2*strings.Count(draft, "\n")+1), terminal.Typed); err == nil {
			changed, err = d.await(context.WithoutCancel(ctx), returnLimit, func() bool { return d.now.Draft != draft && d.now.State != agents.Unknown })
		}
	}
	if err == nil {
		d.now, err = d.observe(ctx, d.profiles, answerHistory, d.tab)
	}
	d.before, d.putBack = d.now, &o
	return err
}

// turnShows reports whether the agent has visibly begun the turn, which ends the delivery. An agent
// looks idle for a moment after it has taken a text, and the next dispatch's Return could cut that
// turn short.
func (t boxTypist) turnShows() bool {
	if t.now.State != agents.Idle || t.now.profile == nil {
		return true
	}
	answer := t.profile.Answer(t.now.Transcript, t.turn.Mark)
	return answer.Fresh && answer.Text != "" || loggedTurn(t.now, t.turn).Outcome != ""
}
