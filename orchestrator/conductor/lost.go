package conductor

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/roster"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/transcript"
)

const cutShort = "its tab went in the middle of this turn, so the work may be half done"

// Remains is the last turn of a worker whose tab is gone. It is zero if there was none.
type Remains struct{ turn turn }

// Unfinished returns the prompt of a turn that was cut short. Its text is not known for
// a turn that an earlier release dispatched.
func (r Remains) Unfinished() (prompt string, isUnfinished bool) {
	return r.turn.Text, r.turn.Result != nil && r.turn.Result.Error == cutShort
}

// Task is the first line of the turn's prompt.
func (r Remains) Task() string { return r.turn.task() }

func (t turn) task() string {
	const longest = 200
	line, _, _ := strings.Cut(strings.TrimSpace(t.Text), "\n")
	return string([]rune(line)[:min(longest, len([]rune(line)))])
}

// RemainsOf judges a worker's last turn by its transcript. A turn counts as finished only
// if that shows its end, or a reply has returned its answer.
func (c *Conductor) RemainsOf(w roster.Worker) Remains {
	var log turnLog
	if !c.config.Home.TabFact(w.TabKey, log.fileKind()).Read(&log) && w.Unfinished != "" {
		log.Turns = []turn{{ID: strings.ToLower(rand.Text()[:turnIDLength]), At: time.Now(), ToAgent: true, Message: true, Text: w.Unfinished}}
	}
	var last turn
	var queued []string
	for _, t := range log.Turns {
		if !t.ToAgent || !t.Message {
			continue
		}
		var logged transcript.Turn
		if t.Transcript != nil {
			logged = t.Transcript.Last()
		}
		switch {
		case t.Result != nil:
			t.Result = new(c.storedResult(t))
		case logged.Outcome != "":
			t.Result = &result{logged.Answer, fromTranscript, logged.Outcome, logged.Error}
		case t.Returned:
			t.Result = &result{Outcome: transcript.Answered}
		default:
			queued = append(queued, t.Text)
			t.Result, t.Text = &result{Outcome: transcript.Interrupted, Error: cutShort}, strings.Join(queued, "\n\n")
		}
		last = t
	}
	return Remains{last}
}

// CarryOver makes a turn that has ended the last one of a resumed worker's new tab, so that a wait
// does not take the agent's greeting for its answer.
func (c *Conductor) CarryOver(ctx context.Context, t terminal.Terminal, r Remains) error {
	last := r.turn
	if last.Result == nil {
		return nil
	}
	_, isUnfinished := r.Unfinished()
	last.Returned, last.Queued = last.Returned || isUnfinished, false // the reply to the resume tells of it
	c.closeTurn(&last, *last.Result)
	return c.updateTurns(ctx, t, func([]turn) []turn { return []turn{last} })
}

// lostIn returns the lost worker that an error is about.
func lostIn(err error) (roster.Worker, bool) {
	if lost, isLost := errors.AsType[*roster.LostError](err); isLost {
		return lost.Worker, true
	}
	return roster.Worker{}, false
}

// lostTab is a lost worker at the end of a wait, with the answer that it had finished, if any.
func (c *Conductor) lostTab(ctx context.Context, w roster.Worker, limit int) api.WaitedTab {
	tab := api.WaitedTab{Target: api.RefTo(w.Label, c.config.Host), State: api.Lost, Done: true}
	tab.Label, tab.Error = w.Label, advice.Text(ctx, c.roster.Lost(w))
	if last := c.RemainsOf(w).turn; last.Result != nil {
		tab.Turn, tab.Outcome, tab.Source, tab.Contents = last.ID, string(last.Result.Outcome), last.Result.Source, clip(last.Result.text, limit)
	}
	return tab
}
