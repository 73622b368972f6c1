package transcript

import (
	"strings"
	"time"
)

// Outcome is how a turn ended.
type Outcome string

// The outcomes. A turn that still runs has none.
const (
	Answered    Outcome = "answered"
	Failed      Outcome = "failed"
	Interrupted Outcome = "interrupted"
)

// Turn is what a transcript says about one prompt.
type Turn struct {
	// Found says that the prompt is in a transcript.
	Found   bool
	Outcome Outcome
	// Answer is the final message. After an interruption or a failure it is what
	// the model had said by then, if the agent kept that.
	Answer, Error string
	// Conversation is the id that resumes it. It is empty while that is in doubt.
	Conversation string
	// Tentative says that the turn may still go on, as after a stop hook or with a
	// retry. The outcome holds once the agent's screen is at rest.
	Tentative bool
	// Followed says that a later turn has begun.
	Followed bool
}

// clockSlack allows for timestamps that are cut to milliseconds.
const clockSlack = 2 * time.Millisecond

// tracker follows one turn through a transcript's events.
type tracker struct {
	// prompt is the one to look for, from the time since, after skip copies of it.
	// With the zero prompt, the tracker follows the latest turn.
	prompt digest
	since  time.Time
	skip   int

	turn Turn
	done bool
	// asked is the turn's prompt, and last the latest event of the turn.
	asked, last event
}

func (t *tracker) followsLatest() bool { return t.prompt == digest{} }

func (t *tracker) apply(e event) {
	stale := !e.at.IsZero() && (e.at.Before(t.since.Add(-clockSlack)) || e.kind == spoke && e.at.Before(t.asked.at))
	switch {
	case e.kind == nothing, stale, t.done:
		return
	case t.followsLatest() && e.kind == prompted:
		t.turn, t.asked = Turn{Found: true}, e
	case t.followsLatest() && (e.kind == began || e.kind == damaged):
		t.turn = Turn{}
	case t.followsLatest():
		t.turn.Found = true // the prompt may be further back than was read
		t.advance(e)
	case t.turn.Found:
		t.advance(e)
		t.done = !t.turn.Found || t.turn.Outcome != "" && !t.turn.Tentative
	case e.kind == prompted:
		copies := t.prompt.countIn(e.text)
		t.turn.Found = copies > t.skip
		t.skip -= copies
		if t.turn.Found {
			t.asked.at = e.at
		}
	}
	t.last = event{kind: e.kind, message: e.message, cutOff: e.cutOff}
}

// advance applies an event to the running turn.
func (t *tracker) advance(e event) {
	turn := &t.turn
	switch e.kind {
	case prompted, began:
		sameTurn := turn.Outcome == "" && (e.joins || e.batched && t.last.kind == prompted)
		if sameTurn {
			return
		}
		if turn.Outcome == "" { // some agents record nothing for an early Escape
			turn.Outcome = Interrupted
		}
		turn.Tentative, turn.Followed = false, true
	case spoke:
		continues := t.last.kind == spoke && (t.last.cutOff || e.message != "" && e.message == t.last.message)
		if !continues {
			turn.Answer = ""
		}
		turn.Answer += e.text
		turn.Outcome, turn.Error, turn.Tentative = Answered, "", !e.final
	case acted:
		*turn = Turn{Found: true}
	case ended:
		turn.Tentative = !e.final
		if e.outcome != "" {
			turn.Outcome, turn.Error = e.outcome, strings.TrimSpace(e.text)
		}
	case damaged:
		*turn = Turn{}
	}
	// An answer of a shape that the reader does not know would look empty.
	if turn.Answer == "" && !turn.Tentative && (turn.Outcome == Answered || turn.Outcome == "" && e.kind == ended) {
		*turn = Turn{}
	}
}
