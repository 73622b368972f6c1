package conductor

import (
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// otherKind is any program that is no agent. Package repl judges the prompt of a shell or a REPL.
type otherKind struct{}

func (otherKind) judge(o *observation, profiles agents.Profiles) {
	if o.Dialog = o.plainQuestion(profiles); o.Dialog == "" {
		o.Draft = o.line.Draft()
	}
	switch {
	case o.Dialog != "":
		o.State = agents.Blocked
	case o.Draft != "":
		o.State = agents.Draft
	case o.runtime != api.RuntimeShell:
	case strings.TrimSpace(o.cursorLine()) == "": // no prompt yet
		o.State = agents.Working
	default:
		o.State = agents.Idle
	}
}

// plainQuestion returns the question that Return would answer, or "".
func (o observation) plainQuestion(profiles agents.Profiles) string {
	line, atShell := o.cursorLine(), o.runtime == api.RuntimeShell
	if strings.TrimSpace(line) != "" && !prompts.EndsInPromptSign(line) {
		asked := prompts.Evidence{
			Raw: o.modes.Raw, NoEcho: o.modes.NoEcho && (!atShell || !o.modes.Raw),
			Program: o.process.Name, Display: prompts.Display{Line: line},
		}.Kind()
		// A shell's read builtin takes a line without the shell's own editor.
		builtinReads := atShell && o.cooked() && strings.ContainsAny(line[max(0, len(line)-2):], ":?")
		// Behind ssh the modes are ssh's own, so only the text can tell.
		remoteAsks := o.runtime == api.RuntimeSSH && !o.line.Prompts() && strings.HasSuffix(line, "? ")
		if builtinReads || remoteAsks || asked == prompts.Password || asked == prompts.Confirm {
			return strings.TrimSpace(line)
		}
	}
	if atShell {
		return ""
	}
	return profiles.Dialog(o.visible)
}

// inFlux is true while a command runs, which may be a short one, and during a redraw that hides a
// draft.
func (otherKind) inFlux(d *delivery, waited time.Duration) bool {
	o, last := d.now, lastTurn(d.turns)
	if d.Force || o.Dialog != "" || o.profile != nil || o.snapshot.Ended {
		return false
	}
	prompted := last.Editor != 0 && last.Editor == o.process.PID || !o.LastREPLCommand().IsZero()
	return o.line.Busy(prompted) || o.line.MayBeRedrawing(waited)
}

func (otherKind) objection(d *delivery) error {
	if d.stillInFlux {
		return refuse("%s is running a command, whose next question the text would answer", d.tab.Ref()).
			Next("call %s, or give %s", advice.WaitTabs, forceOption).Next("wait for it, or give %s", forceOption)
	}
	isShell := d.now.runtime == api.RuntimeShell || d.now.line.Prompts()
	hasLines := strings.Contains(strings.TrimRight(d.Text, "\n"), "\n")
	if isShell && hasLines && !d.NoSubmit && d.now.Draft == "" && !d.isCommand() {
		return refuse("%s shows no empty prompt, so one line could answer a question of the line before", d.tab.Ref()).
			Next("send a line at a time, or give %s", forceOption)
	}
	return nil
}

func (otherKind) typist(d *delivery) typist { return echoTypist{d} }

func (otherKind) answers(o observation, turns []turn) []agents.Answer {
	atPrompt := o.runtime == api.RuntimeShell && o.State != agents.Working || o.line.Prompts() ||
		o.runnerDecides() && o.snapshot.Status.Waiting == prompts.REPL
	atPrompt = atPrompt && o.Dialog == "" && !o.line.WantsMore()
	answers := make([]agents.Answer, len(turns))
	for i, t := range turns {
		answers[i] = o.line.Output(t.Mark, o.Transcript, atPrompt, o.Cwd)
		ranCommand := o.LastREPLCommand().After(t.At)
		if !ranCommand && !o.LastRawLine().After(t.At) {
			continue
		}
		if own, found := beforePrompt(answers[i].Text, t.Prompt); found {
			answers[i].Text = own
		} else if ranCommand {
			answers[i].Text = "[another call has run a command here since, whose output may follow]\n" + answers[i].Text
		}
	}
	return answers
}

// beforePrompt cuts a text at the prompt at which another tool ran a command.
func beforePrompt(text, prompt string) (before string, found bool) {
	before, _, found = strings.Cut("\n"+text, "\n"+prompt)
	return strings.TrimPrefix(before, "\n"), found && strings.TrimSpace(prompt) != ""
}

func (otherKind) finished(p progress) bool {
	o, activity := p.now, p.activity()
	commandRuns := p.turn.ToShell && o.runtime != api.RuntimeShell && !o.modes.Raw && o.process.PID != 0
	// Behind ssh, silence says nothing while the shell's prompt is gone and nothing else has come.
	remoteCommandRuns := o.runtime == api.RuntimeSSH && p.turn.Editor == o.process.PID && o.cursorLine() == "" && !o.snapshot.Fullscreen
	switch {
	case activity == prompts.Busy, commandRuns && activity != prompts.Reading, remoteCommandRuns:
		return false
	case o.runtime == api.RuntimeShell:
		return true
	}
	return (p.spoke() || o.line.Prompts()) && p.quiet >= settleTime || p.quiet >= noOutputTimeout
}
