package conductor

import (
	"slices"
	"strings"

	"cuemux/orchestrator/internal/advice"
	"cuemux/panes/proc"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// plainKind is a shell, a REPL, or any other program without an input box.
type plainKind struct{}

func (plainKind) judge(o *observation, profiles agents.Profiles) {
	line, cursorKnown := o.cursorLine(), o.snapshot.Cursor != nil
	o.Dialog = o.plainQuestion(profiles)
	switch {
	case o.Dialog != "":
		o.State = agents.Blocked
	case o.runtime != runtimeShell:
		if o.modes.Raw && cursorKnown {
			o.Draft = agents.REPLDraft(line)
		}
	case strings.TrimSpace(line) == "": // no prompt yet
		o.State = agents.Working
	default:
		o.State, o.Draft = agents.Idle, agents.ShellDraft(line, cursorKnown)
		// A prompt at the right edge stands further off than text behind the cursor.
		if rest := strings.TrimPrefix(o.snapshot.Rest, " "); o.Draft == "" && !strings.HasPrefix(rest, " ") {
			o.Draft = strings.TrimSpace(rest)
		}
	}
	if o.Draft != "" {
		o.State = agents.Draft
	}
}

// plainQuestion returns the question that Return would answer, or "".
func (o observation) plainQuestion(profiles agents.Profiles) string {
	line, atShell := o.cursorLine(), o.runtime == runtimeShell
	if strings.TrimSpace(line) != "" && !prompts.EndsInPromptSign(line) {
		asked := prompts.Evidence{
			Raw: o.modes.Raw, NoEcho: o.modes.NoEcho && (!atShell || !o.modes.Raw),
			Program: o.process.Name, Display: prompts.Display{Line: line},
		}.Kind()
		// A shell's read builtin takes a line without the shell's own editor.
		builtinReads := atShell && o.cooked() && strings.ContainsAny(line[max(0, len(line)-2):], ":?")
		if builtinReads || asked == prompts.Password || asked == prompts.Confirm {
			return strings.TrimSpace(line)
		}
	}
	if atShell {
		return ""
	}
	return profiles.Dialog(o.visible)
}

// inFlux allows for a short command.
func (plainKind) inFlux(d *delivery) bool { return !d.Force && d.now.runsCommand() }

// runsCommand reports whether the tab's shell is busy with a command. Text would
// wait in the terminal, and answer whatever that command asks next.
func (o observation) runsCommand() bool {
	isShell := func(p proc.Process) bool { return prompts.IsInteractiveShell(proc.Args(p.PID)) }
	return o.profile == nil && o.cooked() && slices.ContainsFunc(o.snapshot.Processes(), isShell) && o.snapshot.Activity() == prompts.Busy
}

func (plainKind) objection(d *delivery) error {
	if d.stillInFlux {
		return refuse("%s is running a command, whose next question the text would answer", d.tab.Target).
			Next("call %s, or give %s", advice.WaitTabs, forceOption).Next("wait for it, or give %s", forceOption)
	}
	return nil
}

func (plainKind) typist(d *delivery) typist { return echoTypist{d} }

func (plainKind) answer(o observation, t turn) agents.Answer {
	atPrompt := o.runtime == runtimeShell && o.State != agents.Working && o.Dialog == "" && !agents.WantsMore(o.cursorLine())
	return t.Mark.Output(o.Transcript, atPrompt)
}

func (plainKind) finished(p progress) bool {
	o, activity := p.now, p.activity()
	commandRuns := p.turn.ToShell && o.runtime != runtimeShell && !o.modes.Raw && o.process.PID != 0
	switch {
	case activity == prompts.Busy, commandRuns && activity != prompts.Reading:
		return false
	case o.runtime == runtimeShell:
		return true
	}
	return p.spoke() && p.quiet >= settleTime || p.quiet >= noOutputTimeout
}
