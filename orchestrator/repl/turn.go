package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/editor"
	"cuemux/orchestrator/internal/follow"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts"
	"cuemux/prompts/kinds"
	"cuemux/store"
)

// turn is one command, from its first key to the prompt after it. Its session's
// prompt and sight follow the terminal as it goes.
type turn struct {
	*session
	deadline time.Time
	check    time.Duration
	// message is set for a dispatch, and echo is then what the terminal will show of its text.
	message *Message
	echo    string
	// keptLines is how many lines of output the caller has asked for.
	keptLines int
	began     time.Time
	// shared says that another call has sent a line since the turn began.
	shared   bool
	follower follow.Follower
	// whole is the text, with the unfinished text that it continues.
	whole string
	// first is the prompt at which the whole text began, and firstPID the process behind it.
	first    kinds.Prompt
	firstPID int
	// screen is the terminal as the last input left it.
	screen kinds.Screen
	// entered counts the inputs that have had their Return.
	entered int
	// outputs holds what each input has printed.
	outputs []string
	result  Result
}

// run types text, and returns how it left the terminal. With an error, a result
// that has no Status means that nothing ran.
func (t *turn) run(ctx context.Context, text string) (lastTurn, error) {
	t.first, t.whole = t.prompt, text
	if t.prompt.State == kinds.Continues {
		t.first, t.whole = t.last.prompt, t.last.unfinished+"\n"+text
	} else if t.first.Text == "" && t.last.prompt.Kind == t.first.Kind {
		t.first.Text = t.last.prompt.Text
	}
	t.firstPID, t.screen = t.finding.Process.PID, t.snapshot.Screen
	plan := t.prompt.Plan(text, t.last.unfinished, t.sight)
	if plan.Refusal != "" {
		return lastTurn{}, errors.New("nothing was typed: " + plan.Refusal)
	}
	if len(plan.Inputs) == 0 { // A Lisp would not answer a comment.
		t.last.result = Result{Status: api.OK, Taken: true, Debugger: t.prompt.Debugger}
		return t.last, nil
	}
	reader, exit := t.finding.Process.Identity(), watchExit(t.firstPID)
	defer exit.close()
	t.startFollowing(plan)
	at, end, err := t.feed(ctx, plan)
	ctx = context.WithoutCancel(ctx) // The tap must go, whatever happened.
	shellIsDone := err == nil && t.shellIsDone(end)
	fellToShell := err == nil && end == prompted && t.prompt.Kind != t.first.Kind && t.prompt.Kind.Shell() && (t.first.Relayed || !reader.Alive())
	if shellIsDone || fellToShell { // The output is taken first, since asking for the status draws more.
		typedAhead := t.prompt.Guess() == kinds.Draft && !strings.HasSuffix(t.prompt.Text, t.first.Text)
		end = t.review(end)
		t.collect(ctx, at, end)
		t.result.ExitCode = t.exitCode(ctx, !typedAhead && (shellIsDone && t.message == nil || fellToShell))
	}
	t.keys.Unlock()
	final, stopErr := t.follower.Stop(ctx)
	if _, mismatch := errors.AsType[*editor.Mismatch](err); mismatch || errors.Is(err, errDropped) {
		return lastTurn{}, fmt.Errorf("nothing ran: %w", err)
	} else if err != nil {
		return lastTurn{result: Result{Status: api.Running}, prompt: t.first}, fmt.Errorf("the command may have been typed: %w", err)
	}
	if end == vanished && stopErr == nil && !final.Ended {
		end = timedOut
	}
	if !shellIsDone && !fellToShell && end != stopped && end != failed {
		end = t.review(end)
		t.collect(ctx, at, end)
	}
	last := t.conclude(ctx, end, final)
	if end == vanished || fellToShell {
		t.judgeDeparture(&last.result, final, exit, fellToShell)
	}
	return last, nil
}

func (t *turn) startFollowing(plan kinds.Plan) {
	var keys follow.Keyboard = t.keys
	if t.message != nil && t.message.Strike {
		keys = striking{t.keys, t.terminal}
	}
	t.follower = follow.New(t.terminal, keys, t.snapshot, t.sight.Piped)
	if t.message != nil && !t.sight.Piped {
		t.echo = textOf(plan.Inputs)
	}
}

// judgeDeparture makes the result an error if the REPL has died. The exit status comes from the
// task's result, from the shell that started the REPL, or else from the kernel.
func (t *turn) judgeDeparture(r *Result, final terminal.Snapshot, exit exitWatch, shellIsBack bool) {
	d := departure{text: t.whole, output: r.Output, status: r.ExitCode, shellIsBack: shellIsBack}
	if task := final.Status; task != nil && task.Result != nil && task.Result.State == store.Completed {
		d.status = &task.Result.ExitCode
	} else if task != nil && task.Result != nil {
		d.ender = cmp.Or(task.Result.Reason, "its task's status is "+string(task.Result.State))
	}
	if kernelKnows := !shellIsBack || !t.first.Relayed; kernelKnows && (d.status == nil || *d.status == 0) {
		d.status = cmp.Or(exit.status(), d.status)
	}
	r.ExitCode = d.status
	if failure := d.failure(); failure != "" {
		r.Status, r.Exited = api.Failed, true
		r.addWarning(failure)
	}
}

// shellIsDone reports whether a shell has run the whole text and shows its next prompt.
func (t *turn) shellIsDone(end ending) bool {
	sameShell := t.prompt.Kind == t.first.Kind && t.first.Kind.Shell() && t.finding.Process.PID == t.firstPID
	return end == prompted && sameShell && t.prompt.State != kinds.Continues && t.result.Unsent == "" && t.first.Kind.Runs(t.whole)
}

// exitCode asks the shell's line editor, or else reads the mark of its shell integration.
func (t *turn) exitCode(ctx context.Context, mayType bool) *int {
	p := t.follower.Progress()
	code, known := kinds.StatusMark(p.Raw)
	steps := t.prompt.StatusSteps(t.sight, p.Raw != nil)
	if len(steps) > 0 && mayType && t.last.noStatusPID != t.finding.Process.PID && t.keys.Lock(ctx) == nil {
		if told, asked, _ := t.editor().ExitStatus(ctx, p.Screen, steps); asked {
			return &told
		}
		t.last.noStatusPID = t.finding.Process.PID
	}
	if !known {
		return nil
	}
	return &code
}

// review judges the prompt again, now that all the output is in.
func (t *turn) review(end ending) ending {
	kind, p := t.first.Kind, t.follower.Progress()
	if kind.Swallowed(t.whole) && t.result.Unsent == "" && end != vanished && t.prompt.State == kinds.Absent {
		t.prompt = kinds.Prompt{Kind: kind, State: kinds.Continues}
		return prompted
	}
	t.sight.Screen = p.Screen
	now := t.kinds.Next(t.sight, cmp.Or(t.prompt, t.first))
	promptCameLate := now.State == kinds.Ready && now.Text != "" && !p.Display.AltScreen
	if end == timedOut || end == vanished || end != prompted && !promptCameLate {
		return end
	}
	if mayBeNew(now) {
		t.prompt = now
	}
	if t.prompt.WantsMore(t.first, t.whole) {
		t.prompt.State = kinds.Continues
	} else if t.prompt.State != kinds.Continues || t.prompt.Text == t.first.Text {
		t.prompt.State = kinds.Ready
	}
	return prompted
}

// collect adds the last input's output to the result, and returns it.
func (t *turn) collect(ctx context.Context, at kinds.Prompt, end ending) string {
	exchange := kinds.Exchange{At: at, Screen: t.follower.Progress().Screen}
	if end == prompted {
		exchange.Next, exchange.Screen.Dir = t.prompt, t.shellFolder()
		exchange.Screen.OneLinePrompt = t.learnPrompt(exchange.Screen)
	}
	part := t.follower.Output(ctx, exchange)
	if i := strings.LastIndex("\n"+part.Text, "\n"+t.first.Text); end == displaced && i >= 0 {
		part.Text = part.Text[:i] + part.Text[i+len(t.first.Text):]
	}
	r := &t.result
	if part.OmittedLines > 0 { // The earlier output is further back than the cut.
		for _, output := range t.outputs {
			r.OmittedLines += strings.Count(output, "\n") + 1
		}
		t.outputs = nil
	}
	if part.Text != "" {
		t.outputs = append(t.outputs, part.Text)
	}
	r.OmittedLines += part.OmittedLines
	if part.LostStart {
		r.Reason = lostStart
	}
	if part.Rewritten != "" && t.entered == 1 {
		r.Command, r.Reason = part.Rewritten, "the shell rewrote the line as Return was pressed; last_command is what ran"
		r.Warning = fmt.Sprintf("the shell rewrote the line as Return was pressed, and ran %.200q", part.Rewritten)
	}
	return part.Text
}

// learnPrompt reports whether the shell's prompt, which this screen shows, is known to have one line.
func (t *turn) learnPrompt(now kinds.Screen) bool {
	text, before := t.prompt.Text, t.snapshot.Screen
	if text == "" || !t.prompt.Kind.Shell() {
		return false
	}
	if before.Dir = t.dir; text != t.last.oneLinePrompt && text == t.first.Text && kinds.ShowOneLinePrompt(before, now) {
		t.last.oneLinePrompt = text
	}
	return text == t.last.oneLinePrompt
}

// conclude builds the result, and records what the next call needs to know.
func (t *turn) conclude(ctx context.Context, end ending, final terminal.Snapshot) lastTurn {
	last := lastTurn{
		prompt: t.first, typedAt: t.first.Text, fingerprint: follow.Fingerprint(final.Screen),
		oneLinePrompt: t.last.oneLinePrompt, noStatusPID: t.last.noStatusPID,
	}
	r, note := t.result, ""
	r.Output, r.Status = strings.Join(t.outputs, "\n"), api.Waiting
	if r.Taken = end != timedOut || t.isTaken(); end == failed {
		note = "it stopped at an error, so the rest (unsent) was not sent"
	}
	switch {
	case end == timedOut && r.Unsent != "":
		r.Status = api.Running
		note = advice.Note(ctx, "the time ran out and the rest (unsent) was not sent; the part before it still runs", waitStep, advice.LastCommand)
	case end == timedOut:
		r.Status, note = api.Running, advice.Note(ctx, "it goes on", waitStep, advice.LastCommand)
	case end == stopped:
		note = advice.Note(ctx, "the rest (unsent) was not sent", "send it with %s", advice.Execute)
		if t.prompt.State == kinds.Continues {
			last.unfinished = strings.TrimSuffix(strings.TrimSuffix(t.whole, r.Unsent), "\n")
		}
	case end == vanished:
		r.Status, r.Exited = api.OK, true
	case end == asks && t.finding.Waiting == prompts.Password:
		r.Asks, note = prompts.Password, "it asks for a password, which a person can type in "+t.terminal.Name()
	case end == asks && t.finding.Waiting == prompts.Pager:
		r.Asks, note = prompts.Pager, advice.Note(ctx, "it is in a pager", "press q through %s", t.keyboard())
	case end == asks:
		r.Asks, note = t.finding.Waiting, advice.Note(ctx, "it asks for input", "answer through %s", t.keyboard())
	case t.prompt.State == kinds.Continues:
		r.More = t.prompt.Text
		last.unfinished, note = t.whole, advice.Note(ctx, "the text is incomplete", finishStep, advice.Execute, t.keyboard())
	default:
		r.Status, r.Debugger = api.OK, t.prompt.Debugger
		if t.prompt.Kind != t.first.Kind {
			r.Kind = t.prompt.Kind.Name
		}
		r.Stopped = end == failed
		last.prompt, last.before, t.sight.Screen = t.prompt, final.Before(), final.Screen
		if before, _, found := t.prompt.Displaced(t.sight); found {
			last.before = before
		}
	}
	r.addReason(note)
	last.result = r
	return last
}
