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

var (
	errDropped   = errors.New("the call was cancelled in the middle of a block, which was dropped")
	errLineMoved = errors.New("new output or a question appeared, so Return was not pressed")
)

// feed types each input at its prompt. It returns the prompt of the last, whose
// output is still to be collected unless the ending is stopped or failed.
func (t *turn) feed(ctx context.Context, plan kinds.Plan) (at kinds.Prompt, end ending, err error) {
	var input kinds.Input
	for inputs := plan.Inputs; ; {
		insideBlock := input.Inner
		at, input = t.prompt, inputs[0]
		if insideBlock && ctx.Err() != nil {
			err = errDropped
		} else {
			err = t.enter(ctx, input)
		}
		if err != nil {
			return at, stopped, t.giveUp(ctx, err, insideBlock, inputs)
		}
		inputs = inputs[1:]
		if end, err = t.awaitAnswer(ctx, input, len(inputs) == 0, plan); err != nil {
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
		if end != prompted && end != displaced || t.prompt.Kind != at.Kind || enteredDebugger {
			t.leaveUnsent(inputs)
			return at, end, nil
		}
		if !input.Inner && (!input.Pasted || !open) {
			if output := t.collect(ctx, at, end); at.Kind.Failed(output) {
				t.leaveUnsent(inputs)
				return at, failed, nil
			}
		}
		if !input.Inner && strings.TrimSpace(inputs[0].Text) != "" && !time.Now().Before(t.deadline) {
			t.leaveUnsent(inputs)
			t.result.Reason = "the time ran out"
			return at, stopped, nil
		}
		t.screen = t.follower.Progress().Screen
	}
}

// enter types an input. Where a line editor reads it, Return is pressed only
// once the line shows exactly its text.
func (t *turn) enter(ctx context.Context, input kinds.Input) error {
	const eraseLine = "\x15"
	ctx = context.WithoutCancel(ctx) // Half a line must not be left in the REPL.
	if err := t.keys.Lock(ctx); err != nil {
		return err
	}
	if !input.Inner {
		defer t.keys.Unlock()
	}
	if err := t.follower.Begin(ctx, input, t.screen); err != nil {
		return err
	}
	keys := input.Keys
	if typings := t.prompt.TypingsOf(input, t.sight); len(typings) > 0 {
		started, line := time.Now(), t.editor()
		line.Restart = func(empty kinds.Screen) { _ = t.follower.Begin(ctx, input, empty) }
		if err := line.Type(ctx, t.screen, typings); err != nil {
			return err
		}
		keys = "\r"
		if t.entered == 0 || input.Inner { // The timeout is for running the text.
			t.deadline = t.deadline.Add(time.Since(started))
		}
	} else if t.entered == 0 && !t.sight.Raw && !t.sight.Piped {
		keys = eraseLine + keys // Keys typed ahead of the prompt wait unseen in the line buffer.
	}
	if t.entered++; t.entered == 1 && t.message != nil {
		t.message.BeforeReturn(t.echo)
		t.began = time.Now() // BeforeReturn may update LastRawLine, which must not look like another call's line.
	}
	return t.follower.Enter(ctx, keys)
}

// editor returns the REPL's line editor, as the follower sees it.
func (t *turn) editor() editor.Terminal {
	line := t.session.editor()
	line.Write = t.follower.Write
	line.Follow = func(ctx context.Context, pause time.Duration) (kinds.Screen, error) {
		_, err := t.follower.Wait(ctx, pause)
		return t.follower.Progress().Screen, err
	}
	return line
}

// giveUp ends a text at an input that could not be typed. It returns nil if
// earlier inputs have run, since their output must be reported.
func (t *turn) giveUp(ctx context.Context, err error, insideBlock bool, inputs []kinds.Input) error {
	if insideBlock { // The REPL holds the start of the block, and has run none of it.
		return errors.Join(err, t.follower.Write(context.WithoutCancel(ctx), t.first.Kind.DropBlock()))
	}
	if _, mismatch := errors.AsType[*editor.Mismatch](err); !mismatch || t.entered == 0 {
		return err
	}
	t.leaveUnsent(inputs)
	t.result.Reason = err.Error()
	return nil
}

// awaitAnswer waits for the answer to an input. The limit depends on whether the input is inside a
// block, is followed by others, or is the last.
func (t *turn) awaitAnswer(ctx context.Context, input kinds.Input, last bool, plan kinds.Plan) (ending, error) {
	at, started := t.prompt, time.Now()
	switch {
	case input.Inner:
		defer func() { t.deadline = t.deadline.Add(time.Since(started)) }()
		return t.await(context.WithoutCancel(ctx), input, started.Add(typingTime))
	case last && at.Kind.Swallowed(t.whole):
		return t.await(ctx, input, started.Add(mediumSilence))
	case !last: // A quick line that meets the deadline is not left "running".
		return t.await(ctx, input, slices.MaxFunc([]time.Time{t.deadline, started.Add(longSilence)}, time.Time.Compare))
	}
	if t.message != nil && t.message.Wait <= 0 {
		t.deadline = started.Add(longSilence)
	}
	end, err := t.await(ctx, input, t.deadline)
	// However short the timeout, a block gets its closing Return, and a message is seen to go in.
	until := time.Now().Add(typingTime)
	mayBeUnread := func() bool {
		return plan.Returns > 0 && !t.isRunning(input) || t.message != nil && !t.isTaken()
	}
	for err == nil && end == timedOut && mayBeUnread() && time.Now().Before(until) {
		t.prompt = at
		end, err = t.await(ctx, input, time.Now().Add(2*shortSilence))
	}
	return end, err
}

// isTaken reports whether the terminal has responded to the last Return. A pipe has no echo to wait for.
func (t *turn) isTaken() bool { return t.sight.Piped || t.follower.Progress().Answered }

// isRunning reports whether the REPL has left its line editor to run input.
func (t *turn) isRunning(input kinds.Input) bool {
	p := t.follower.Progress()
	sight, _ := t.kernel.Sight(p.Screen, p.Display, 0)
	return kinds.Submitted(p.Raw, input) >= 0 || !sight.Raw && (p.Raw == nil || p.Answered && !input.Pasted)
}

func (t *turn) leaveUnsent(inputs []kinds.Input) { t.result.Unsent = textOf(inputs) }

func textOf(inputs []kinds.Input) string {
	lines := make([]string, len(inputs))
	for i, input := range inputs {
		lines[i] = input.Text
	}
	return strings.Join(lines, "\n")
}
