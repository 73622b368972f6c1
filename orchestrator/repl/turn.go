package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/internal/editor"
	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// turn is one command, from its first key to the prompt after it. Its session's
// prompt and sight follow the terminal as it goes.
type turn struct {
	*session
	deadline time.Time
	check    time.Duration
	follower follower
	// first is the prompt at which the whole text began, and reader the process behind it.
	first  kinds.Prompt
	reader int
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
func (t *turn) run(ctx context.Context, text string) (memory, error) {
	whole := text
	if t.first = t.prompt; t.prompt.State == kinds.Continues {
		t.first, whole = t.last.prompt, t.last.unfinished+"\n"+text
	} else if t.first.Text == "" && t.last.prompt.Kind == t.first.Kind {
		t.first.Text = t.last.prompt.Text
	}
	t.reader, t.screen = t.finding.Process.PID, t.view.Screen
	plan := t.prompt.Plan(text, t.last.unfinished, t.sight)
	if plan.Refusal != "" {
		return memory{}, errors.New("nothing was typed: " + plan.Refusal)
	}
	if len(plan.Inputs) == 0 { // A Lisp would not answer a comment.
		t.last.result = Result{Status: OK, Debugger: t.prompt.Debugger}
		return t.last, nil
	}
	if t.follower = newStream(t.terminal, t.view, t.sight.Piped); t.view.taken {
		t.follower = &history{terminal: t.terminal}
	}
	at, end, err := t.feed(ctx, plan, whole)
	ctx = context.WithoutCancel(ctx) // The tap must go, whatever happened.
	asksStatus := err == nil && t.endedInShell(end, whole)
	if asksStatus {
		typedAhead := t.prompt.Guess() == kinds.Draft && t.prompt.Text != t.first.Text
		end = t.review(end, whole)
		t.collect(ctx, at, end)
		t.result.ExitCode = t.exitCode(ctx, !typedAhead)
	}
	final, stopErr := t.follower.stop(ctx)
	if _, mismatch := errors.AsType[*editor.Mismatch](err); mismatch {
		return memory{}, fmt.Errorf("nothing ran: %w", err)
	} else if err != nil {
		return memory{result: Result{Status: Running}, prompt: t.first}, fmt.Errorf("the command may have been typed: %w", err)
	}
	if end == vanished && stopErr == nil && !final.ended {
		end = late
	}
	if !asksStatus && end != stopped {
		end = t.review(end, whole)
		t.collect(ctx, at, end)
	}
	return t.conclude(end, whole, final), nil
}

// endedInShell reports whether a shell has run the whole text and shows its next prompt.
func (t *turn) endedInShell(end ending, whole string) bool {
	sameShell := t.prompt.Kind == t.first.Kind && t.first.Kind.Shell() && t.finding.Process.PID == t.reader
	return end == prompted && sameShell && t.prompt.State != kinds.Continues && t.result.Unsent == "" && t.first.Kind.Runs(whole)
}

// exitCode asks the shell's line editor, or else takes the word of its integration.
func (t *turn) exitCode(ctx context.Context, mayType bool) *int {
	p := t.follower.progress()
	code, known := kinds.StatusMark(p.raw)
	if steps := t.prompt.StatusSteps(t.sight, p.raw != nil); len(steps) > 0 && mayType && t.last.mute != t.reader {
		if told, asked, _ := t.editor().ExitStatus(ctx, p.screen, steps); asked {
			code, known = told, true
		} else {
			t.last.mute = t.reader
		}
	}
	if !known {
		return nil
	}
	return &code
}

// review judges the prompt again, now that all the output is in.
func (t *turn) review(end ending, whole string) ending {
	kind := t.first.Kind
	if kind.Swallowed(whole) && t.result.Unsent == "" && end != vanished && t.prompt.State == kinds.Absent {
		t.prompt = kinds.Prompt{Kind: kind, State: kinds.Continues}
		return prompted
	}
	t.sight.Screen = t.follower.progress().screen
	latest := t.prompt
	if latest.Kind == nil {
		latest = t.first
	}
	now := t.driver.kinds().Next(t.sight, latest)
	if end == late || end == vanished || end != prompted && (now.State != kinds.Ready || now.Text == "" || t.follower.progress().display.AltScreen) {
		return end
	}
	if fresh(now) {
		t.prompt = now
	}
	if t.prompt.WantsMore(t.first, whole) {
		t.prompt.State = kinds.Continues
	} else if t.prompt.State != kinds.Continues || t.prompt.Text == t.first.Text {
		t.prompt.State = kinds.Ready
	}
	return prompted
}

// collect adds the last input's output to the result.
func (t *turn) collect(ctx context.Context, at kinds.Prompt, end ending) {
	exchange := kinds.Exchange{At: at, Screen: t.follower.progress().screen}
	if end == prompted {
		exchange.Next = t.prompt
	}
	part := t.follower.output(ctx, exchange)
	if i := strings.LastIndex("\n"+part.Output, "\n"+t.first.Text); end == displaced && i >= 0 {
		part.Output = part.Output[:i] + part.Output[i+len(t.first.Text):]
	}
	r := &t.result
	if part.OmittedLines > 0 { // The earlier output is further back than the cut.
		for _, output := range t.outputs {
			r.OmittedLines += strings.Count(output, "\n") + 1
		}
		t.outputs = nil
	}
	if part.Output != "" {
		t.outputs = append(t.outputs, part.Output)
	}
	r.OmittedLines += part.OmittedLines
	r.Reason = cmp.Or(r.Reason, part.Reason)
	if part.Command != "" && t.entered == 1 {
		r.Command, r.Reason = part.Command, "the shell rewrote the line as Return was pressed; last_command is what ran"
	}
}

func (t *turn) conclude(end ending, whole string, final view) memory {
	left := memory{prompt: t.first, stamp: final.stamp(), mute: t.last.mute, empty: t.first.Text}
	r, advice := t.result, ""
	r.Output = strings.Join(t.outputs, "\n")
	switch {
	case end == late && r.Unsent != "":
		r.Status, advice = Running, "the time ran out and the rest (unsent) was not sent; the part before it still runs: "+
			"call get_last_command with wait, then send the rest"
	case end == stopped:
		r.Status, advice = Waiting, "the rest (unsent) was not sent; send it with execute_command"
		if t.prompt.State == kinds.Continues {
			left.unfinished = strings.TrimSuffix(strings.TrimSuffix(whole, r.Unsent), "\n")
		}
	case end == late:
		r.Status, advice = Running, "it goes on: get_last_command with wait returns when it is done"
	case end == vanished:
		r.Status, r.Exited = OK, true
	case end == asks:
		r.Status, r.Asks, advice = Waiting, t.finding.Waiting, "it asks for input: answer through "+t.terminal.byHand()
		switch r.Asks {
		case prompts.Password:
			advice = "it asks for a password, which a person can type in " + t.terminal.name()
		case prompts.Pager:
			advice = "it is in a pager: press q through " + t.terminal.byHand()
		}
	case t.prompt.State == kinds.Continues:
		r.Status, advice, left.unfinished = Waiting, "the text is incomplete: "+t.howToFinish(), whole
	default:
		r.Status, r.Debugger = OK, t.prompt.Debugger
		if t.prompt.Kind != t.first.Kind {
			r.Kind = t.prompt.Kind.Name
		}
		left.prompt, left.before = t.prompt, final.Before()
		if before, _, found := t.prompt.Displaced(withScreen(t.sight, final.Screen)); found {
			left.before = before
		}
	}
	if r.Reason != "" && advice != "" {
		r.Reason += "; "
	}
	r.Reason += advice
	left.result = r
	return left
}

func withScreen(sight kinds.Sight, screen kinds.Screen) kinds.Sight {
	sight.Screen = screen
	return sight
}
