package repl

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// ending is why a wait ended.
type ending byte

const (
	// late: the time is up.
	late ending = iota
	// prompted: a prompt shows and the REPL reads.
	prompted
	// displaced: the same, but output from the background followed the prompt.
	displaced
	// asks: the program waits for something other than a command.
	asks
	// vanished: the program has exited, or its output can no longer be seen.
	vanished
	// stopped: a prompt shows, but the rest of the text cannot be typed.
	stopped
)

// The weaker the evidence for a prompt, the longer the silence that must follow it.
const (
	atOnce = 0
	brief  = 25 * time.Millisecond
	fair   = 120 * time.Millisecond
	long   = 400 * time.Millisecond
	never  = time.Duration(1<<63 - 1)
)

// await waits for the answer to an input. Output wakes it; the looks between
// are for a program that starts to read after its last output.
func (t *turn) await(ctx context.Context, input kinds.Input, deadline time.Time) (ending, error) {
	const shortest, longest = 200 * time.Microsecond, 200 * time.Millisecond
	at, heard := t.prompt, time.Now()
	t.prompt = kinds.Prompt{}
	for pause := 2 * time.Millisecond; ; {
		news, err := t.follower.wait(ctx, min(pause, time.Until(deadline)))
		if errors.Is(err, io.EOF) {
			return vanished, nil
		} else if err != nil {
			return late, err
		}
		if news {
			heard, pause = time.Now(), shortest
		} else {
			pause = min(max(shortest, time.Since(heard)/2), longest, max(t.check, brief))
		}
		if p := t.follower.progress(); !news || p.screen.Line != "" && p.answered {
			quiet := time.Since(heard)
			if end, ended := t.judge(input, at, p, quiet); ended && (quiet < fair || end == vanished || t.caughtUp(ctx, p, quiet)) {
				return end, nil
			}
			t.prompt = kinds.Prompt{}
		}
		if !time.Now().Before(deadline) {
			return late, nil
		}
	}
}

// caughtUp reports whether a silence is the program's. On a loaded machine it
// may be only the copy of its output that has stalled.
func (t *turn) caughtUp(ctx context.Context, p progress, quiet time.Duration) bool {
	const longestStall = 3 * time.Second
	now, err := t.terminal.look(ctx, recent)
	seen, copied := strings.Fields(now.Line), strings.Fields(p.screen.Line)
	// Only a screen has tabs as spaces, and only a pipe's log has its earlier prompts.
	same := slices.Equal(seen, copied) || t.sight.Piped
	return err != nil || quiet > longestStall || now.fullscreen && p.display.AltScreen || same
}

// judge decides whether an input that was typed at a prompt has had its answer.
func (t *turn) judge(input kinds.Input, at kinds.Prompt, p progress, quiet time.Duration) (ending, bool) {
	t.sight, t.finding = t.senses.sight(p.screen, p.display, quiet)
	switch {
	case t.finding.Process.PID == 0 && t.senses.exited():
		return vanished, quiet >= fair
	case t.sight.Activity == prompts.Busy, at.Kind.Resumed(input.Text, p.raw):
		return late, false
	}
	prompt := t.driver.kinds().Next(t.sight, at)
	if input.Inner && at.Kind.Shell() && p.answered && (p.screen.Line != "" || quiet >= fair) {
		t.prompt = kinds.Prompt{Kind: at.Kind, State: kinds.Continues, Text: p.screen.Line, Relayed: at.Relayed}
		return prompted, true
	}
	if fresh(prompt) && p.answered && (prompt.Text != "" || quiet >= long) && (at.Relayed || !p.display.AltScreen) {
		if quiet < t.patience(input, at, prompt, p) {
			return late, false
		}
		t.prompt = prompt
		return prompted, true
	}
	if quiet >= brief && t.overtaken(input, at, p) {
		t.prompt = t.first
		return displaced, true
	}
	// Output that imitates the prompt is no question, unless the kernel says so.
	imitated := !t.finding.Certain && t.driver.kinds().Imitated(p.screen, at.Kind)
	enough := fair
	if !t.finding.Certain || !p.answered {
		enough = long
	}
	return asks, t.finding.Waiting != prompts.Working && quiet >= enough && !imitated
}

// fresh reports whether a prompt that follows our input can be a new one. Only
// a shell's may look as if something were typed at it.
func fresh(prompt kinds.Prompt) bool {
	return prompt.State != kinds.Absent && (prompt.State != kinds.Draft || prompt.Kind.Shell())
}

// overtaken reports whether the prompt has come, and output after it.
func (t *turn) overtaken(input kinds.Input, at kinds.Prompt, p progress) bool {
	_, after, found := t.first.Displaced(t.sight)
	if !found || at.Kind.MayWork(input.Text) || at.State == kinds.Continues {
		return false
	}
	if kinds.Submitted(p.raw, input) >= 0 && !p.display.BracketedPaste || input.Pasted && kinds.Submitted(p.raw, input) < 0 {
		return false
	}
	// The copy of the prompt must not be the one that was typed at.
	after, typed := strings.TrimSpace(after), strings.TrimSpace(input.Text)
	return !strings.HasPrefix(after, typed[:min(len(typed), 8)]) && (after == "" || !strings.HasPrefix(typed, after))
}

// patience is the silence after which a prompt counts.
func (t *turn) patience(input kinds.Input, at, prompt kinds.Prompt, p progress) time.Duration {
	submitted := kinds.Submitted(p.raw, input) >= 0
	editing := submitted && p.display.BracketedPaste
	same, unseen := prompt.Kind == at.Kind, prompt.Relayed && t.sight.Activity != prompts.Reading
	switch {
	case input.Inner && prompt.State == kinds.Continues:
		return atOnce
	case prompt.TakesData() && !unseen:
		return atOnce
	case prompt.TakesData():
		return fair
	case prompt.Kind.Generic() && !same: // It may be the start of a known prompt, or a question.
		return long
	case !t.sight.Piped && prompt.Forged(at, input, p.raw), submitted && !editing && same && (at.Relayed || prompt.State == kinds.Continues):
		return never
	case prompt.Kind.Generic() && t.sight.Activity == prompts.Listening: // It may answer after its prompt.
		return fair
	case submitted && !editing && same, input.Pasted && !submitted && p.raw != nil && prompt.State != kinds.Continues:
		return long
	case editing && unseen, input.Pasted && !submitted && !unseen:
		return brief
	case editing:
		return atOnce
	case unseen, t.sight.Activity == prompts.Untold && !t.sight.Raw:
		return long
	case prompt.Kind.Shell() && prompt.State != kinds.Ready && prompt.State != kinds.Continues:
		return fair
	case t.sight.Activity == prompts.Untold && !prompt.Kind.Edits(), p.raw == nil:
		return brief
	}
	return atOnce
}
