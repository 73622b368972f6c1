package repl

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/internal/follow"
	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// ending is why a wait ended.
type ending byte

const (
	timedOut ending = iota
	// prompted means that a prompt shows and the REPL reads.
	prompted
	// displaced means that the prompt has come, but output from the background followed it.
	displaced
	// asks means that the program waits for something other than a command.
	asks
	// vanished means that the program has exited, or its output can no longer be seen.
	vanished
	// stopped means that a prompt shows, but the rest of the text cannot be typed.
	stopped
	// failed means that the rest of the text is not typed, since the last input printed an error.
	failed
)

// The weaker the evidence for a prompt, the longer the silence that must follow it.
const (
	shortSilence  = 25 * time.Millisecond
	mediumSilence = 120 * time.Millisecond
	longSilence   = 400 * time.Millisecond
	never         = time.Duration(math.MaxInt64)
)

// await waits for the answer to an input. Output wakes it; the polls between
// are for a program that starts to read after its last output.
func (t *turn) await(ctx context.Context, input kinds.Input, deadline time.Time) (ending, error) {
	const shortestPause, longestPause = 200 * time.Microsecond, 200 * time.Millisecond
	at, lastOutput := t.prompt, time.Now()
	for pause := 2 * time.Millisecond; ; {
		t.prompt = kinds.Prompt{}
		printed, err := t.follower.Wait(ctx, min(pause, time.Until(deadline)))
		if errors.Is(err, io.EOF) {
			return vanished, nil
		} else if err != nil {
			return timedOut, err
		}
		if printed {
			lastOutput = time.Now()
		}
		quiet := time.Since(lastOutput)
		pause = min(max(shortestPause, quiet/2), longestPause, max(t.check, shortSilence))
		if p := t.follower.Progress(); !printed || p.Screen.Line != "" && p.Answered {
			end, ended := t.judge(input, at, p, quiet)
			if ended && (quiet < mediumSilence || end == vanished || t.caughtUp(ctx, p, quiet)) {
				return end, nil
			}
		}
		if !time.Now().Before(deadline) {
			t.prompt = kinds.Prompt{}
			return timedOut, nil
		}
	}
}

// caughtUp reports whether a silence is the program's. On a loaded machine it
// may be only the copy of its output that has stalled.
func (t *turn) caughtUp(ctx context.Context, p follow.Progress, quiet time.Duration) bool {
	const longestStall = 3 * time.Second
	now, err := t.terminal.Snapshot(ctx, follow.Context)
	// White space is ignored, since a screen shows tabs as spaces. On a pipe the lines cannot be
	// compared, because earlier prompts pile up on the log's line.
	same := slices.Equal(strings.Fields(now.Line), strings.Fields(p.Screen.Line)) || t.sight.Piped
	return err != nil || quiet > longestStall || now.Fullscreen && p.Display.AltScreen || same
}

// judge decides whether an input that was typed at a prompt has had its answer.
func (t *turn) judge(input kinds.Input, at kinds.Prompt, p follow.Progress, quiet time.Duration) (end ending, ended bool) {
	t.sight, t.finding = t.kernel.Sight(p.Screen, p.Display, quiet)
	switch {
	case t.finding.Process.PID == 0 && t.kernel.Exited():
		return vanished, quiet >= mediumSilence
	case t.sight.Activity == prompts.Busy, at.Kind.Resumed(input.Text, p.Raw):
		return timedOut, false
	case input.Inner && at.Kind.Shell() && p.Answered && (p.Screen.Line != "" || quiet >= mediumSilence):
		t.prompt = kinds.Prompt{Kind: at.Kind, State: kinds.Continues, Text: p.Screen.Line, Relayed: at.Relayed}
		return prompted, true
	}
	prompt := t.kinds.Next(t.sight, at)
	onMainScreen := at.Relayed || !p.Display.AltScreen
	if mayBeNew(prompt) && p.Answered && onMainScreen && (prompt.Text != "" || quiet >= longSilence) {
		t.prompt = prompt
		return prompted, quiet >= t.requiredSilence(input, at, p)
	}
	if quiet >= shortSilence && t.overtaken(input, at, p) {
		t.prompt = t.first
		return displaced, true
	}
	// Output that imitates the prompt is no question, unless the kernel says so.
	imitated := !t.finding.Certain && t.kinds.Imitated(p.Screen, at.Kind)
	enough := mediumSilence
	if !t.finding.Certain || !p.Answered {
		enough = longSilence
	}
	return asks, t.finding.Waiting != prompts.Working && quiet >= enough && !imitated
}

// mayBeNew reports whether a prompt that follows our input can be a new one. Only
// a shell's may look as if something were typed at it.
func mayBeNew(prompt kinds.Prompt) bool {
	return prompt.State != kinds.Absent && (prompt.State != kinds.Draft || prompt.Kind.Shell())
}

// overtaken reports whether the prompt has come, and output after it.
func (t *turn) overtaken(input kinds.Input, at kinds.Prompt, p follow.Progress) bool {
	_, after, found := t.first.Displaced(t.sight)
	submitted := kinds.Submitted(p.Raw, input) >= 0
	editorIsBack := submitted && p.Display.BracketedPaste || !submitted && !input.Pasted
	if !found || !editorIsBack || at.Kind.MayWork(input.Text) || at.State == kinds.Continues {
		return false
	}
	// The copy of the prompt must not be the one that was typed at.
	after, typed := strings.TrimSpace(after), strings.TrimSpace(input.Text)
	return !strings.HasPrefix(after, typed[:min(len(typed), 8)]) && (after == "" || !strings.HasPrefix(typed, after))
}

// requiredSilence is how long no output must follow t.prompt before it counts.
func (t *turn) requiredSilence(input kinds.Input, at kinds.Prompt, p follow.Progress) time.Duration {
	prompt, activity := t.prompt, t.sight.Activity
	sameKind, continues := prompt.Kind == at.Kind, prompt.State == kinds.Continues
	// An editor that takes pastes turns that mode off to run a line, and on again to prompt.
	submitted := kinds.Submitted(p.Raw, input) >= 0
	editorIsBack := submitted && p.Display.BracketedPaste
	editorIsAway := submitted && !editorIsBack && sameKind
	pasteStillEdited := input.Pasted && !submitted
	// The kernel cannot say whether a program behind ssh reads.
	remote := prompt.Relayed && activity != prompts.Reading
	// A REPL whose output is a pipe does without its line editor, and prints a bare prompt.
	isDrawn := !t.sight.Piped && (t.sight.Raw || !at.Kind.Edits())
	switch {
	case input.Inner && continues, prompt.TakesData() && !remote:
		return 0
	case prompt.TakesData():
		return mediumSilence
	case prompt.Kind.Generic() && !sameKind: // It may be a question, or the start of a known prompt.
		return longSilence
	case isDrawn && prompt.Forged(at, input, p.Raw), editorIsAway && (at.Relayed || continues):
		return never
	case prompt.Kind.Generic() && activity == prompts.Listening: // It may answer after its prompt.
		return mediumSilence
	case editorIsAway, editorIsBack && prompt.Undrawn(p.Raw), pasteStillEdited && p.Raw != nil && !continues:
		return longSilence
	case editorIsBack && remote, pasteStillEdited && !remote:
		return shortSilence
	case editorIsBack:
		return 0
	case remote, activity == prompts.Untold && !t.sight.Raw:
		return longSilence
	case prompt.Kind.Shell() && prompt.State != kinds.Ready && !continues:
		return mediumSilence
	case activity == prompts.Untold && !prompt.Kind.Edits(), p.Raw == nil:
		return shortSilence
	}
	return 0
}
