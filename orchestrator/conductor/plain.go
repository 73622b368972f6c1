package conductor

import (
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/api"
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
	case o.runtime != api.RuntimeShell:
		if o.Draft = o.draftInKnownREPL(); o.Draft == "" && o.modes.Raw && cursorKnown {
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
	line, atShell := o.cursorLine(), o.runtime == api.RuntimeShell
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

// inFlux allows for a short command, and for a redraw that hides a draft.
func (plainKind) inFlux(d *delivery, waited time.Duration) bool {
	return !d.Force && (d.runsCommand() || d.now.mayBeRedrawing(waited))
}

// runsCommand reports whether the tab's shell or REPL is busy with a command. Text
// would wait in the terminal, and answer whatever that command asks next.
func (d *delivery) runsCommand() bool {
	o := d.now
	if o.profile != nil || !o.cooked() {
		return false
	}
	editor := lastTurn(d.turns).Editor
	takesCommands := func(p proc.Process) bool { return p.PID == editor || prompts.IsInteractiveShell(proc.Args(p.PID)) }
	hasPrompt := slices.ContainsFunc(o.snapshot.Processes(), takesCommands) || !o.LastReserved().IsZero()
	return hasPrompt && o.snapshot.Activity() == prompts.Busy
}

func (plainKind) objection(d *delivery) error {
	if d.stillInFlux {
		return refuse("%s is running a command, whose next question the text would answer", d.tab.Ref()).
			Next("call %s, or give %s", advice.WaitTabs, forceOption).Next("wait for it, or give %s", forceOption)
	}
	return nil
}

func (plainKind) typist(d *delivery) typist {
	if d.atEmptyPrompt() && !d.NoSubmit {
		return lineTypist{echoTypist{d}}
	}
	return echoTypist{d}
}

func (plainKind) answers(o observation, turns []turn) []agents.Answer {
	atShellPrompt := o.runtime == api.RuntimeShell && o.State != agents.Working && o.Dialog == "" && !agents.WantsMore(o.cursorLine())
	atPrompt := atShellPrompt || o.runnerDecides() && o.snapshot.Status.Waiting == prompts.REPL && o.runtime != api.RuntimeShell
	var header []string
	if atShellPrompt {
		screen := o.snapshot.Screen
		screen.Dir = o.Cwd
		header = screen.Header()
	}
	answers := make([]agents.Answer, len(turns))
	for i, t := range turns {
		answers[i] = t.Mark.Output(o.Transcript, atPrompt)
		if atShellPrompt {
			answers[i].Text = withoutHeader(answers[i].Text, header)
		}
		ranCommand := o.LastReserved().After(t.At)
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

// withoutHeader removes the upper lines of the shell's prompt from the end of a text.
func withoutHeader(text string, header []string) string {
	lines := strings.Split(text, "\n")
	for _, line := range slices.Backward(header) {
		if len(lines) == 0 || !slices.Equal(strings.Fields(lines[len(lines)-1]), strings.Fields(line)) {
			break
		}
		lines = lines[:len(lines)-1]
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

// beforePrompt cuts a text at the prompt at which another tool ran a command.
func beforePrompt(text, prompt string) (before string, found bool) {
	before, _, found = strings.Cut("\n"+text, "\n"+prompt)
	return strings.TrimPrefix(before, "\n"), found && strings.TrimSpace(prompt) != ""
}

func (plainKind) finished(p progress) bool {
	o, activity := p.now, p.activity()
	commandRuns := p.turn.ToShell && o.runtime != api.RuntimeShell && !o.modes.Raw && o.process.PID != 0
	switch {
	case activity == prompts.Busy, commandRuns && activity != prompts.Reading:
		return false
	case o.runtime == api.RuntimeShell:
		return true
	}
	return p.spoke() && p.quiet >= settleTime || p.quiet >= noOutputTimeout
}
