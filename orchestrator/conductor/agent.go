package conductor

import (
	"strings"
	"time"

	"cuemux/orchestrator/internal/advice"
	"cuemux/panes/proc"
	"cuemux/prompts/agents"
)

// agentKind is an agent whose profile describes its input box.
type agentKind struct{ profile *agents.Profile }

func (k agentKind) judge(o *observation, _ agents.Profiles) {
	o.View = k.profile.Read(o.visible)
	if o.hasScrollback() {
		o.Transcript = k.profile.Read(o.whole).Transcript
	}
	// A running agent keeps the terminal raw. Otherwise its box is a leftover.
	if o.cooked() && o.State != agents.Blocked {
		o.State = agents.Unknown
	}
}

// inFlux is true during a redraw, which hides the box for a moment, and while input is unread.
func (agentKind) inFlux(d *delivery, _ time.Duration) bool {
	return d.now.State == agents.Unknown || d.now.modes.Unread
}

func (k agentKind) objection(d *delivery) error {
	switch o := d.now; {
	case o.modes.Unread:
		return refuse("%s has not read its earlier input, so its screen is out of date", o.Ref()).
			Next("call %s, then dispatch", advice.WaitTabs)
	case o.process.State == proc.Stopped:
		return refuse("%s in %s is stopped, so its screen may be out of date; resume it with kill -CONT %d, then dispatch",
			o.runtime, o.Ref(), o.process.PID)
	case o.State == agents.Unknown && o.Draft == "":
		const fix = "if its screen has changed for good, fix its profile in ~/.config/cuemux/agents.toml"
		return refuse("%s shows no input box that is ready, so %s is starting or a dialog is open", o.Ref(), k.profile.Name).
			Next("read it with %s; "+fix, advice.Peek).Next(fix)
	}
	return nil
}

// typist returns a boxTypist, which follows the text in the input box. With force there may be no
// box to follow: a dialog may show, or a leading "!" may turn the box into a shell prompt. Then it
// returns an echoTypist.
func (k agentKind) typist(d *delivery) typist {
	state := d.before.State
	boxShows := state == agents.Idle || state == agents.Working || state == agents.Draft
	opensShell := d.Force && strings.HasPrefix(d.Text, "!")
	if boxShows && !opensShell {
		return boxTypist{d, k.profile}
	}
	return echoTypist{d}
}

func (k agentKind) answers(o observation, turns []turn) []agents.Answer {
	marks := make([]agents.Bookmark, len(turns))
	for i, t := range turns {
		marks[i] = t.Mark
	}
	answers := k.profile.Answers(o.Transcript, marks)
	for i, t := range turns {
		if t.Queued && !answers[i].Echoed { // new text may still belong to the turn before
			answers[i].Fresh = false
		}
	}
	return answers
}

func (k agentKind) finished(p progress) bool {
	loggedAsRunning := p.logged.Found && p.logged.Outcome == ""
	signsOfWorkHidden := p.now.State != agents.Idle // by a draft or a menu
	answerMustCome := p.turn.Message && (p.screen.Text == "" || p.turn.isUnseen(p.now, p.evidence))
	mayStillBeQueued := p.turn.Queued && !p.spoke()
	endLineMissing := p.turn.Message && k.profile.MayGoOn(p.now.Transcript)
	switch {
	case p.turn.wasPutBack(p.now, p.evidence):
		return true
	case p.logged.Found && p.logged.Outcome != "" && !signsOfWorkHidden:
		return true
	case loggedAsRunning && p.quiet < logLag:
		return false
	case signsOfWorkHidden:
		return p.quiet >= noOutputTimeout && len(p.now.visible.Lines) > 0
	case (p.now.Failure != "" || p.now.Interrupted) && p.screen.Echoed:
		return p.quiet >= settleTime
	case answerMustCome:
		return p.age >= noAnswerTimeout && p.quiet >= settleTime
	case mayStillBeQueued, endLineMissing:
		return p.quiet >= noOutputTimeout
	}
	return p.spoke() || p.age >= noOutputTimeout
}
