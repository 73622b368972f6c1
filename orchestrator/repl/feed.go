package repl

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/internal/editor"
	"cuemux/prompts/kinds"
)

// typingTime is how long a REPL may take to read a line that runs nothing.
const typingTime = 10 * time.Second

const eraseLine = "\x15"

// feed types each input at its prompt. It returns the prompt of the last, whose
// output is still to be collected unless the ending is stopped.
func (t *turn) feed(ctx context.Context, plan kinds.Plan, whole string) (at kinds.Prompt, end ending, err error) {
	var previous kinds.Input
	for inputs := plan.Inputs; ; {
		input := inputs[0]
		at = t.prompt
		if err = t.enter(ctx, input); err != nil {
			return at, stopped, t.giveUp(ctx, err, previous, inputs)
		}
		previous, inputs = input, inputs[1:]
		if end, err = t.awaitAnswer(ctx, input, len(inputs) == 0, plan, whole); err != nil {
			return at, end, err
		}
		open := t.prompt.State == kinds.Continues || input.Inner && at.Kind.Shell()
		// At a first prompt an empty line would repeat a debugger's last command.
		for !open && len(inputs) > 0 && strings.TrimSpace(inputs[0].Text) == "" {
			inputs = inputs[1:]
		}
		if end == prompted && open && len(inputs) == 0 && plan.Returns > 0 {
			closing := t.sight.Return()
			closing.Pasted = input.Pasted
			inputs, plan.Returns = append(inputs, closing), plan.Returns-1
		}
		blockDropped := end == prompted && input.Inner && !open // by a syntax error
		if len(inputs) == 0 || blockDropped {
			return at, end, nil
		}
		enteredDebugger := t.prompt.Debugger && t.prompt.Text != at.Text && at.State == kinds.Ready
		if end != prompted && end != displaced || t.prompt.Kind != at.Kind || enteredDebugger || t.failed(at) {
			t.leave(inputs)
			return at, end, nil
		}
		if !input.Inner && (!input.Pasted || !open) {
			t.collect(ctx, at, end)
		}
		if !input.Inner && strings.TrimSpace(inputs[0].Text) != "" && !time.Now().Before(t.deadline) {
			t.leave(inputs)
			t.result.Reason = "the time ran out"
			return at, stopped, nil
		}
		t.screen = t.follower.progress().screen
	}
}

// enter types an input. Where a line editor reads it, Return is pressed only
// once the line shows exactly its text.
func (t *turn) enter(ctx context.Context, input kinds.Input) error {
	ctx = context.WithoutCancel(ctx) // Half a block must not be left in the REPL, nor a paste cut short.
	if err := t.follower.begin(ctx, input, t.screen); err != nil {
		return err
	}
	keys := input.Keys
	if typings := t.prompt.TypingsOf(input, t.sight); len(typings) > 0 {
		started, line := time.Now(), t.editor()
		line.Restart = func(empty kinds.Screen) { _ = t.follower.begin(ctx, input, empty) }
		if err := line.Type(ctx, t.screen, typings); err != nil {
			return err
		}
		if keys = "\r"; t.entered == 0 || input.Inner { // The timeout is for running the text.
			t.deadline = t.deadline.Add(time.Since(started))
		}
	}
	if t.entered == 0 && !t.sight.Raw && !t.sight.Piped {
		// Keys typed ahead of the prompt wait unseen in the terminal's line buffer.
		keys = eraseLine + keys
	}
	t.entered++
	return t.follower.enter(ctx, keys)
}

// editor returns the REPL's line editor, as the follower sees it.
func (t *turn) editor() editor.Terminal {
	line := t.session.editor()
	line.Write = t.follower.write
	line.Follow = func(ctx context.Context, pause time.Duration) (kinds.Screen, error) {
		_, err := t.follower.wait(ctx, pause)
		return t.follower.progress().screen, err
	}
	return line
}

// giveUp ends a text at an input that could not be typed. It returns nil if
// earlier inputs have run, since their output must be reported.
func (t *turn) giveUp(ctx context.Context, err error, previous kinds.Input, inputs []kinds.Input) error {
	if _, mismatch := errors.AsType[*editor.Mismatch](err); !mismatch || t.entered == 0 {
		return err
	}
	if previous.Inner { // The REPL holds the start of a wrapped block, and has run none of it.
		return errors.Join(err, t.follower.write(context.WithoutCancel(ctx), "\x03"))
	}
	t.leave(inputs)
	t.result.Reason = err.Error()
	return nil
}

// awaitAnswer waits for the answer to an input for as long as that input deserves.
func (t *turn) awaitAnswer(ctx context.Context, input kinds.Input, last bool, plan kinds.Plan, whole string) (ending, error) {
	at, started := t.prompt, time.Now()
	switch {
	case input.Inner:
		defer func() { t.deadline = t.deadline.Add(time.Since(started)) }()
		return t.await(context.WithoutCancel(ctx), input, started.Add(typingTime))
	case last && at.Kind.Swallowed(whole):
		return t.await(ctx, input, started.Add(fair))
	case !last: // A quick line that meets the deadline is not left "running".
		return t.await(ctx, input, slices.MaxFunc([]time.Time{t.deadline, started.Add(long)}, time.Time.Compare))
	}
	end, err := t.await(ctx, input, t.deadline)
	// However short the time, a block gets its closing Return.
	for until := time.Now().Add(typingTime); err == nil && end == late && plan.Returns > 0 && !t.started(input) && time.Now().Before(until); {
		t.prompt = at
		end, err = t.await(ctx, input, time.Now().Add(2*brief))
	}
	return end, err
}

// started reports whether the REPL has left its editor to run input.
func (t *turn) started(input kinds.Input) bool {
	p := t.follower.progress()
	if kinds.Submitted(p.raw, input) >= 0 {
		return true
	}
	sight, _ := t.senses.sight(p.screen, p.display, 0)
	return p.answered && !sight.Raw && !input.Pasted || p.raw == nil && !sight.Raw
}

// failed reports whether the last input, typed at the prompt at, printed an
// error that would have ended a script.
func (t *turn) failed(at kinds.Prompt) bool {
	return at.Alike && at.Kind.Failed(string(t.follower.progress().raw))
}

// leave records the inputs that stay untyped.
func (t *turn) leave(inputs []kinds.Input) {
	lines := make([]string, len(inputs))
	for i, input := range inputs {
		lines[i] = input.Text
	}
	t.result.Unsent = strings.Join(lines, "\n")
}
