package runner

import (
	"strings"
	"time"
	"unicode/utf8"

	"cuemux/panes/probe"
	"cuemux/prompts"
)

const (
	// reactionTime is the longest that a key's effect is waited for.
	reactionTime = time.Second
	// reactionPause is the silence that ends a reaction, unless the kernel tells.
	reactionPause = 60 * time.Millisecond
	// shortAnswer is the most characters that are typed one by one. Of a longer
	// answer only the first is.
	shortAnswer = 4
)

// mayTakeOneKey reports whether the prompt could end before the answer's Return.
// Neither the modes nor the text tell `read -n1` from a line editor.
func mayTakeOneKey(in Input, finding probe.Finding) bool {
	if !in.Enter || len(in.Text) == 0 || !finding.Raw || finding.Secret || finding.Reads != probe.Terminal || strings.ContainsAny(string(in.Text), lineEnds) {
		return false
	}
	switch finding.Waiting {
	case prompts.Confirm, prompts.Input:
		return true
	case prompts.Pager, prompts.Fullscreen:
		return utf8.RuneCount(in.Text) == 1
	}
	return false
}

// typeFirstKeys types the start of an answer, and watches what each key does. It returns what is
// left, and whether the program has gone on without it. It needs lockForInput, and keeps the
// probing lock, so that nobody types or sees a prompt meanwhile.
func (t *task) typeFirstKeys(answer string, asking probe.Finding) (rest string, movedOn bool) {
	before, lines := t.cleaner.Display(), t.lines()
	keys := 1
	if count := utf8.RuneCountInString(answer); count <= shortAnswer {
		keys = count
	}
	// Behind a relay only the output tells, so a key that may settle a choice gets all the time.
	patient := asking.Relayed() && asking.Waiting == prompts.Confirm && utf8.RuneCountInString(answer) == 1
	typedAt := time.Now()
	for rest = answer; keys > 0 && !movedOn; keys-- {
		_, size := utf8.DecodeRuneInString(rest)
		now := t.awaitReaction(t.toTerminal(rest[:size], asking), func() bool {
			return patient && t.lines() == lines && strings.TrimSuffix(t.cleaner.Display().Line, answer) == before.Line
		})
		rest = rest[size:]
		after := t.cleaner.Display()
		movedOn = now.Activity == prompts.Busy || !now.Raw || now.Process.PID != asking.Process.PID || after.AltScreen != before.AltScreen
		if asking.Waiting.IsQuestion() && !movedOn {
			movedOn = prompts.Reaction{
				Answer: answer, Typed: strings.TrimSuffix(answer, rest), Before: before.Line, After: after.Line, NewLines: t.lines() > lines,
			}.MovedOn()
		}
	}
	switch {
	case patient && t.watch.activeAt.Before(typedAt): // Whatever reads a line would have echoed the key.
		t.probe().Over(before)
		return rest, true
	case movedOn:
		t.probe().Answered(before)
	}
	return rest, movedOn
}

// awaitReaction returns once the program has dealt with a key. A pause does not count as that while
// undecided holds. It releases mu meanwhile.
func (t *task) awaitReaction(written <-chan struct{}, undecided func() bool) (finding probe.Finding) {
	typedAt, p := time.Now(), t.probe()
	t.mu.Unlock()
	select {
	case <-written:
	case <-time.After(reactionTime):
	}
	t.mu.Lock()
	for t.live && t.result == nil {
		display, activeAt := t.cleaner.Display(), t.watch.activeAt
		t.mu.Unlock()
		time.Sleep(firstCheck)
		finding = p.Look(display, 0)
		t.mu.Lock()
		paused := activeAt.After(typedAt) && time.Since(activeAt) >= reactionPause && !undecided()
		dealtWith := finding.Activity == prompts.Reading || finding.Activity != prompts.Busy && paused
		// Some line editors leave raw mode for a moment after each key.
		leftRaw := !finding.Raw && time.Since(typedAt) > 3*reactionPause
		if leftRaw || dealtWith && !t.displayChanged(activeAt) || time.Since(typedAt) > reactionTime {
			return finding
		}
	}
	return probe.Finding{}
}
