package conductor

import (
	"time"

	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// How long a tab must stay unchanged before its state is trusted.
const (
	// steadyTime covers the gaps between an agent's steps, and a screen half drawn.
	steadyTime = 400 * time.Millisecond
	// settleTime is the silence that ends the answer of a program without a profile.
	settleTime = 1500 * time.Millisecond
	// logLag is how far an agent's transcript may be behind its screen.
	logLag = 2 * time.Second
	// noOutputTimeout is the wait for an answer of which there is no sign.
	noOutputTimeout = 5 * time.Second
	// noAnswerTimeout is that wait where an answer must come: a busy agent may not redraw.
	noAnswerTimeout = 30 * time.Second
)

// progress is all that decides whether a tab's last turn is over. Its rules read
// no clock: they are given durations.
type progress struct {
	now observation
	// turn is zero if the tab has had no dispatch.
	turn turn
	evidence
	// age is the time since the dispatch. The state has not changed for held, and
	// the text has not for quiet.
	age, held, quiet time.Duration
	activity         func() prompts.Activity
}

// stopped reports whether the tab cannot go on by itself: it asks, or has exited.
func (p progress) stopped() bool {
	if p.now.snapshot.Ended {
		return true
	}
	stateIsCertain := p.held >= steadyTime || p.now.runnerDecides()
	return stateIsCertain && (p.now.State == agents.Blocked || p.now.State == agents.Exited)
}

// atRest reports whether the screen is still enough to be searched for the answer.
func (p progress) atRest() bool {
	busy := p.now.State == agents.Working || p.now.State == agents.Blocked
	return !busy && p.held >= steadyTime && p.quiet >= steadyTime
}

// over reports whether the turn has ended. Without a turn, it reports whether the
// tab is at rest.
func (p progress) over() bool {
	o := p.now
	mayBeHalfDrawn := o.State == agents.Unknown && p.held < steadyTime
	switch {
	case p.turn.Result != nil: // it ended in the tab that a resumed worker had before
		return true
	case p.logShowsEnd() && (p.logged.Followed || o.State != agents.Working && o.State != agents.Blocked && !mayBeHalfDrawn):
		return true
	case o.State == agents.Exited:
		return p.stopped()
	case p.turn.At.IsZero() && o.profile.HasBox() && (o.State == agents.Idle || o.State == agents.Draft):
		return p.held >= steadyTime // a greeting may be animated
	}
	return p.atRest() && o.kind().finished(p)
}
