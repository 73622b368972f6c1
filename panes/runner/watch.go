package runner

import (
	"os"
	"slices"
	"strings"
	"time"

	"cuemux/panes/probe"
	"cuemux/prompts"
)

// After output or input, the task is checked for a prompt at growing intervals:
// from firstCheck up to attendedInterval while a client waits, and up to
// idleInterval otherwise. The very first check comes after startDelay, by which
// time most commands have ended.
const (
	startDelay       = 20 * time.Millisecond
	firstCheck       = 8 * time.Millisecond
	attendedInterval = 60 * time.Millisecond
	idleInterval     = 10 * time.Second
)

// watch is what the task knows of prompts. The task's methods below need mu held,
// unless they say otherwise.
type watch struct {
	// probe is made on first use, and guarded by the task's probing lock.
	probe *probe.Probe
	// timer is nil until the shell has started.
	timer *time.Timer
	due   time.Time
	// activeAt is the time of the last output or input.
	activeAt        time.Time
	wroteOnTerminal bool
	// attendees counts the clients that wait for a prompt.
	attendees int

	waiting prompts.Waiting
	// prompt numbers the prompts. kind, line, lines and shownAt describe the latest: its kind, its
	// text, the number of lines above it and when it appeared. It stays the same prompt while it
	// is merely redrawn or typed at.
	prompt            uint64
	kind              prompts.Waiting
	line              string
	lines             int64
	shownAt           time.Time
	answered, typedAt bool
	// offeredKeys is Status.OfferedKeys.
	offeredKeys bool
	// lacksTerminal is Status.Keys for that prompt.
	lacksTerminal bool
	// asksOnTerminal means that the prompt was written to the terminal, or that the program is
	// seen to read the terminal.
	asksOnTerminal bool
	// notice is the timer of the open prompt's notice.
	notice *time.Timer
}

func (t *task) startWatching() {
	t.watch.activeAt = time.Now()
	t.watch.due = time.Now().Add(startDelay)
	t.watch.timer = time.AfterFunc(startDelay, func() {
		t.mu.Lock()
		t.watch.due = time.Time{}
		t.mu.Unlock()
		t.check()
	})
}

func (t *task) stopWatching() {
	t.cancelNotice()
	if t.watch.timer != nil {
		t.watch.timer.Stop()
	}
}

// checkWithin brings the next check forward, never back.
func (t *task) checkWithin(delay time.Duration) {
	w := &t.watch
	if due := time.Now().Add(delay); w.timer != nil && t.result == nil && (w.due.IsZero() || due.Before(w.due)) {
		w.due = due
		w.timer.Reset(delay)
	}
}

// noteActivity is called after output or input, after which a prompt may come.
func (t *task) noteActivity() {
	t.watch.activeAt = time.Now()
	t.checkWithin(firstCheck)
}

// noteAnswer is called after input that ends the current prompt.
func (t *task) noteAnswer() {
	t.watch.answered = true
	t.deadline.renew()
	t.setWaiting(prompts.Working)
	t.noteActivity()
}

// attend makes checks frequent until leave is called. It takes mu itself.
func (t *task) attend() (leave func()) {
	t.mu.Lock()
	t.watch.attendees++
	outdated := t.watch.waiting != prompts.Working || time.Since(t.watch.activeAt) > attendedInterval
	t.mu.Unlock()
	if outdated {
		t.check()
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.watch.attendees--
	}
}

// waitingWithin returns the open prompt, as last known if a check takes too long.
// It takes mu itself.
func (t *task) waitingWithin(limit time.Duration) prompts.Waiting {
	checked := make(chan struct{})
	go func() {
		defer close(checked)
		t.check()
	}()
	select {
	case <-checked:
	case <-time.After(limit):
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.watch.waiting
}

// check updates the prompt. It takes its locks itself.
func (t *task) check() {
	defer t.lockForInput()()
	t.runProbe()
}

// lockForInput takes probing and mu.
func (t *task) lockForInput() (unlock func()) {
	t.probing.Lock()
	t.mu.Lock()
	return func() {
		t.mu.Unlock()
		t.probing.Unlock()
	}
}

// probe needs lockForInput.
func (t *task) probe() *probe.Probe {
	if t.watch.probe == nil {
		t.watch.probe = probe.New(probe.Target{
			Root: os.Getpid(), Terminal: uintptr(t.terminal.masterFd), TTY: t.terminal.slave.Name(), Pipe: t.input.pipeInode,
			Dir: t.spec.Record.Dir, Command: string(t.spec.Command), Watchers: t.spec.Watchers,
		})
	}
	return t.watch.probe
}

// runProbe updates the prompt and plans the next check. It needs lockForInput,
// and releases mu while it reads /proc.
func (t *task) runProbe() probe.Finding {
	w := &t.watch
	if !t.live || w.timer == nil {
		return probe.Finding{}
	}
	display, activeAt, jobs := t.cleaner.Display(), w.activeAt, t.jobs
	unsent := map[probe.Source]int{probe.Pipe: t.input.pipe.backlog(), probe.Terminal: t.input.terminal.backlog()}
	t.restoreEcho()
	moved := t.promptMoved(display)
	silence := time.Since(activeAt)
	if w.waiting != prompts.Working && !moved {
		// A prompt that is redrawn or typed at needs no new period of silence.
		silence = time.Since(w.shownAt)
	}
	p := t.probe()
	p.Wrote(w.wroteOnTerminal)

	t.mu.Unlock()
	finding := p.Look(display, silence)
	plan := t.planJobs(jobs, finding.Activity == prompts.Reading && finding.Reads == probe.Terminal)
	t.mu.Lock()

	if t.result != nil {
		return finding
	}
	if t.applyJobs(plan) {
		t.noteActivity()
	}
	if finding.Waiting != prompts.Working {
		answerUnsent := unsent[finding.Reads] > 0
		if answerUnsent || t.displayChanged(activeAt) {
			t.checkWithin(firstCheck)
			return finding
		}
		if w.answered || moved || finding.Waiting != w.kind {
			if t.typeHeld(finding, display) {
				return probe.Finding{}
			}
			t.notePrompt(finding, display)
		}
	}
	t.setWaiting(finding.Waiting)
	longest := idleInterval
	if w.attendees > 0 {
		longest = attendedInterval
	}
	t.checkWithin(min(max(firstCheck, time.Since(activeAt)/2), longest))
	return finding
}

// promptMoved reports whether the output has gone on since the last prompt.
func (t *task) promptMoved(display prompts.Display) bool {
	w := &t.watch
	switch {
	case display.AltScreen || w.prompt == 0:
		return false
	case t.lines() > w.lines || !strings.HasPrefix(display.Line, w.line):
		return true
	case w.typedAt:
		return w.kind == prompts.Confirm && prompts.Reaction{Before: w.line, After: display.Line}.AsksAgain()
	}
	return display.Line != w.line
}

// displayChanged reports whether there is output beyond what had come at activeAt.
func (t *task) displayChanged(activeAt time.Time) bool {
	return !t.watch.activeAt.Equal(activeAt) || slices.ContainsFunc(t.pumps, (*pump).behind)
}

// notePrompt counts a new prompt.
func (t *task) notePrompt(finding probe.Finding, display prompts.Display) {
	w := &t.watch
	w.prompt++
	w.kind, w.line, w.shownAt, w.answered = finding.Waiting, display.Line, w.activeAt, false
	w.lines, w.typedAt, w.offeredKeys = t.lines(), false, w.kind == prompts.Input && display.OffersKeys()
	w.asksOnTerminal = w.wroteOnTerminal || finding.Reads == probe.Terminal && finding.Activity == prompts.Reading
	w.lacksTerminal = !t.spec.Record.PTY && (finding.Raw || display.AltScreen || finding.Reads == probe.Pipe && display.HiddenCursor)
	t.changes.event()
	t.scheduleNotice(w.kind)
	if t.pane != nil && (w.kind == prompts.Password || w.kind == prompts.Confirm) {
		t.pane.viewer.say("\a")
	}
}

func (t *task) setWaiting(waiting prompts.Waiting) {
	if waiting != t.watch.waiting {
		t.watch.waiting = waiting
		t.deadline.pause(waiting != prompts.Working)
		t.changes.event()
		t.label()
	}
}
