package conductor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/transcript"
	"cuemux/prompts/agents"
)

const (
	turnIDLength = 8
	// keptPrompt is how many characters of a prompt are stored, for a worker that may lose its tab.
	keptPrompt = 2000
)

// beginTurn describes the dispatch as it stands before anything is typed.
func (d *delivery) beginTurn(text string, inAgentsBox bool) {
	o := d.before
	d.turn = turn{
		ID: strings.ToLower(rand.Text()[:turnIDLength]), Mark: agents.Mark(o.Transcript),
		Queued: inAgentsBox && o.State == agents.Working, ToShell: o.runtime == api.RuntimeShell, ToAgent: o.profile != nil,
		Sender: thisProcess(), Thread: d.call.Caller.Thread, NoWake: d.NoWake,
	}
	if inAgentsBox {
		var open []transcript.Mark
		for _, t := range d.turns {
			if d.turn.Queued && t.Transcript != nil {
				open = append(open, *t.Transcript)
			}
		}
		if !d.resumes() {
			text = o.Draft + text
		}
		if _, isWorker := d.roster.Birth(d.tab.Key()); isWorker {
			d.turn.Text = clip(d.user.Masker(o.Cwd).String(text), keptPrompt)
		}
		d.turn.Transcript = new(o.agent().Mark(text, open...))
	} else if o.profile == nil && o.Draft == "" && o.Dialog == "" {
		if d.turn.Prompt = o.cursorLine(); o.modes.Raw && (o.runtime != api.RuntimeSSH || o.line.Prompts()) {
			d.turn.Editor = o.process.PID
		}
	}
}

// recordTurn stores the dispatch before Return, so that no wait can miss its answer.
func (d *delivery) recordTurn(ctx context.Context, inAgentsBox bool) {
	d.tab.TrackRawLines()
	d.turn.At = time.Now()
	d.turn.Message = inAgentsBox && d.echoed && !d.NoSubmit && !strings.HasPrefix(d.Text, "/")
	if d.echoed { // what was not shown may be a password
		d.turn.Mark.Echo = d.echo
	}
	if d.NoSubmit {
		d.turn.Unsent = checksum(cmp.Or(d.now.Draft, d.now.cursorLine()))
	}
	d.config.Home.SweepTabs()
	err := d.updateTurns(ctx, d.tab, func(turns []turn) []turn { return append(d.closeFinished(turns), d.turn) })
	d.recorded = err == nil
	if d.before.departed != "" {
		err = errors.Join(err, d.save(d.tab, &agentRecord{Released: true}))
	}
	if err != nil {
		d.doubt = "the dispatch could not be recorded, so a wait may return older text: " + err.Error()
	}
}

// closeFinished closes the turns that were over when this dispatch came, since
// its output would be taken for theirs.
func (d *delivery) closeFinished(turns []turn) []turn {
	o := cmp.Or(d.putBack, &d.before)
	agentIsBusy := o.profile.HasBox() && (o.State == agents.Working || o.State == agents.Blocked)
	answers := screenAnswers(*o, turns)
	for i := range turns {
		t := &turns[i]
		if t.Result != nil {
			continue
		}
		e := evidence{answers[i], loggedTurn(*o, *t)}
		if agentIsBusy && !e.logShowsEnd() && !t.Returned {
			continue
		}
		// This dispatch continues an unsent text, or answers a plain program's question.
		continued := t.Unsent != "" && o.Draft != "" || o.profile == nil && o.State == agents.Blocked
		t.Returned = t.Returned || continued
		d.closeTurn(t, resultOf(*o, *t, e, true, i == len(turns)-1))
	}
	return turns
}
