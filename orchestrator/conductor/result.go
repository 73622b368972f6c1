package conductor

import (
	"os"
	"strings"

	"cuemux/orchestrator/internal/transcript"
	"cuemux/prompts/agents"
	"cuemux/prompts/lazy"
	"cuemux/store"
)

// answerHistory is how far above the screen an answer is looked for.
const answerHistory = 5000

// Where an agent's answer was read.
const (
	fromTranscript = "transcript"
	fromScreen     = "screen"
)

// retrying is the outcome, so far, of a turn whose request the agent is repeating.
const retrying transcript.Outcome = "retrying"

// result is how a turn went, or is going. Only an agent's has more than text.
type result struct {
	text    string
	Source  string             `json:"source,omitempty"`
	Outcome transcript.Outcome `json:"outcome,omitempty"`
	Error   string             `json:"error,omitempty"`
}

// evidence is what the screen and the agent's transcript say of one turn.
type evidence struct {
	screen agents.Answer
	logged transcript.Turn
}

// spoke reports whether the screen shows an answer that is surely this turn's.
func (e evidence) spoke() bool { return e.screen.Fresh && e.screen.Text != "" }

// logShowsEnd reports whether the transcript leaves no doubt that the turn is over.
func (e evidence) logShowsEnd() bool {
	return e.logged.Found && e.logged.Outcome != "" && (!e.logged.Tentative || e.logged.Followed)
}

// screenAnswers finds each turn's answer in an observation with scrollback.
func screenAnswers(o observation, turns []turn) []agents.Answer {
	first := firstLive(turns)
	return append(make([]agents.Answer, first), o.kind().answers(o, turns[first:])...)
}

// loggedTurn reads a turn from the agent's transcript, which is cheap.
func loggedTurn(o observation, t turn) transcript.Turn {
	if t.Transcript == nil || t.Result != nil {
		return transcript.Turn{}
	}
	return t.Transcript.Turn(o.textAtRest())
}

// wasPutBack reports whether the agent has returned a turn's text to its input box
// unanswered, as Claude Code does on an early Escape.
func (t turn) wasPutBack(o observation, e evidence) bool {
	if t.Submitted == "" || o.State != agents.Draft || e.spoke() || e.logged.Outcome == transcript.Answered {
		return false
	}
	shown, sent := agents.EchoOf(o.Draft), t.Mark.Echo
	return checksum(o.Draft) == t.Submitted || sent.Letters > 0 && shown.Letters == sent.Letters && shown.Head == sent.Head && sent.EndsIn(o.Draft)
}

// isUnseen reports whether there is no sign that the agent received a turn's message. It is not in
// the transcript and not on the screen, and too little has been printed for it to have scrolled
// away. An agent that is still starting may hold a message back, or drop it. What looks like the
// answer is then a greeting or an older answer.
func (t turn) isUnseen(o observation, e evidence) bool {
	isShort := strings.Count(e.screen.Text, "\n") < o.snapshot.Height/2
	if o.profile == nil || o.profile.Transcript() == "" || t.Queued || e.screen.Echoed || e.logged.Found || !isShort {
		return false
	}
	// A message may be drawn in a form that we do not know, as a collapsed paste is.
	showsSomeMessage := e.screen.Fresh && !e.screen.Cut
	return !showsSomeMessage || o.agent().Latest().Found
}

// blankRun matches the empty rows above the notice at the bottom of a dead tab.
var blankRun = lazy.Regexp(`\n{3,}`)

// resultOf builds a turn's result. over says that the turn has ended, and latest that the screen's
// last lines are its own.
func resultOf(o observation, t turn, e evidence, over, latest bool) result {
	if over && e.logged.Found && e.logged.Outcome != "" {
		return result{e.logged.Answer, fromTranscript, e.logged.Outcome, e.logged.Error}
	}
	r := result{text: e.screen.Text}
	switch {
	case o.State == agents.Exited:
		r.text = blankRun().ReplaceAllString(r.text, "\n\n")
	case !over && !e.screen.Fresh: // it may be the answer before
		r.text = ""
	case e.screen.Cut:
		r.text = "[the start of the answer is no longer in the terminal]\n" + r.text
	}
	if !t.ToAgent && (o.profile == nil || !t.At.IsZero()) {
		return r
	}
	switch r.Source = fromScreen; {
	case !over && o.Retrying != "":
		r.Outcome, r.Error = retrying, o.Retrying
	case !over || !t.Message:
	case t.wasPutBack(o, e):
		r.text, r.Outcome, r.Error = "", transcript.Interrupted, "the text is back in the input box; the next dispatch replaces it"
	case o.State == agents.Exited && latest && (e.logged.Found || !e.spoke()):
		r.Outcome, r.Error = transcript.Interrupted, "the agent exited before it answered"
	case latest && o.Interrupted:
		r.Outcome = transcript.Interrupted
	case latest && o.Failure != "":
		r.Outcome, r.Error = transcript.Failed, o.Failure
	case latest && t.isUnseen(o, e):
		r.text, r.Outcome, r.Error = "", transcript.Interrupted, "neither the agent's screen nor its transcript shows the message; check the tab before sending it again"
	case strings.TrimSpace(e.screen.Text) == "":
		r.Outcome, r.Error = transcript.Interrupted, "the agent is at rest, but shows no answer"
	default:
		r.Outcome = transcript.Answered
	}
	return r
}

// closeTurn gives a turn its final result, and moves the text to its answer file.
func (c *Conductor) closeTurn(t *turn, r result) {
	// A plain program's output may be secret, so it is kept only until it is returned.
	needed := r.text != "" && (t.ToAgent || !t.Returned)
	if needed {
		if err := store.WriteFile(c.config.Home.AnswerPath(t.ID), []byte(c.mask(r.text))); err != nil {
			r.Error = "the answer could not be stored: " + err.Error()
		}
	}
	t.Result = &r
}

// storedResult returns the result of a closed turn.
func (c *Conductor) storedResult(t turn) result {
	r := *t.Result
	text, _ := os.ReadFile(c.config.Home.AnswerPath(t.ID)) // an empty answer has no file
	r.text = string(text)
	return r
}
