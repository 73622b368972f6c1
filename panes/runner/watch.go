package runner

import (
	"os"
	"slices"
	"strings"
	"time"

	"cuemux/panes/probe"
	"cuemux/prompts"
)

// After output or input, looks come at growing gaps from firstLook up to
// attendedGap while a client waits, and up to idleGap otherwise.
const (
	firstLook   = 8 * time.Millisecond
	attendedGap = 60 * time.Millisecond
	idleGap     = 10 * time.Second
)

// watch is what the task knows of prompts. All methods below need mu held,
// unless they say otherwise.
type watch struct {
	probe *probe.Probe
	timer *time.Timer
	due   time.Time
	// stirred is when the last output or input was.
	stirred   time.Time
	attendees int

	waiting prompts.Waiting
	// prompt numbers the prompts. The last was of this kind, on this line and
	// shown then. It stays the same prompt while it is merely redrawn or typed at.
	prompt   uint64
	kind     prompts.Waiting
	line     string
	shown    time.Time
	answered bool
	// lacksTerminal is Status.Keys for that prompt.
	lacksTerminal bool
	// notice is the timer of the open prompt's notice.
	notice *time.Timer
}

func (t *task) startWatching() {
	t.watch.stirred = time.Now()
	t.newProbe()
	t.watch.due = time.Now().Add(firstLook)
	t.watch.timer = time.AfterFunc(firstLook, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.watch.due = time.Time{}
		t.look()
	})
}

func (t *task) newProbe() {
	t.watch.probe = probe.New(probe.Target{
		Root: os.Getpid(), Terminal: uintptr(t.terminal.masterFd), TTY: t.terminal.slave.Name(), Pipe: t.input.pipeInode,
		Dir: t.spec.Record.Dir,
	})
}

func (t *task) stopWatching() {
	t.cancelNotice()
	if t.watch.timer != nil {
		t.watch.timer.Stop()
	}
}

// lookWithin brings the next look forward, never back.
func (t *task) lookWithin(gap time.Duration) {
	w := &t.watch
	if due := time.Now().Add(gap); t.result == nil && (w.due.IsZero() || due.Before(w.due)) {
		w.due = due
		w.timer.Reset(gap)
	}
}

// stirred notes output or input, after which a prompt may come.
func (t *task) stirred() {
	t.watch.stirred = time.Now()
	t.lookWithin(firstLook)
}

// answered notes input that ends the current prompt.
func (t *task) answered() {
	t.watch.answered = true
	t.deadline.renew()
	t.setWaiting(prompts.Working)
	t.stirred()
}

// attend makes looks frequent until leave is called. It takes mu itself.
func (t *task) attend() (leave func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watch.attendees++
	if t.watch.waiting != prompts.Working || time.Since(t.watch.stirred) > attendedGap {
		t.look()
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.watch.attendees--
	}
}

// look asks the probe, and plans the next look.
func (t *task) look() probe.Finding {
	w := &t.watch
	if !t.live || w.probe == nil {
		return probe.Finding{}
	}
	display, quiet := t.cleaner.Display(), time.Since(w.stirred)
	unsent := map[probe.Source]int{probe.Pipe: t.input.pipe.backlog(), probe.Terminal: t.input.terminal.backlog()}
	t.restoreEcho()
	t.resume()
	moved := !display.AltScreen && !strings.HasPrefix(display.Line, w.line)
	silence := quiet
	if w.waiting != prompts.Working && !moved {
		// A prompt that is redrawn or typed at need not earn its silence again.
		silence = time.Since(w.shown)
	}
	finding := w.probe.Look(display, silence)
	if t.result != nil {
		return finding
	}
	if finding.Waiting != prompts.Working {
		// The answer is still with us, or the question has not reached the display.
		if unsent[finding.Reads] > 0 || slices.ContainsFunc(t.pumps, (*pump).behind) {
			t.lookWithin(firstLook)
			return finding
		}
		if w.answered || moved || finding.Waiting != w.kind {
			w.prompt, w.kind, w.line, w.answered = w.prompt+1, finding.Waiting, display.Line, false
			w.shown = w.stirred
			w.lacksTerminal = !t.spec.Record.PTY && (finding.Raw || finding.Reads == probe.Pipe && display.HiddenCursor)
			t.changes.event()
			t.scheduleNotice(w.kind)
			if t.pane != nil && (w.kind == prompts.Password || w.kind == prompts.Confirm) {
				t.pane.viewer.say("\a")
			}
		}
	}
	t.setWaiting(finding.Waiting)
	longest := idleGap
	if w.attendees > 0 {
		longest = attendedGap
	}
	t.lookWithin(min(max(firstLook, quiet/2), longest))
	return finding
}

func (t *task) setWaiting(waiting prompts.Waiting) {
	if waiting != t.watch.waiting {
		t.watch.waiting = waiting
		if waiting == prompts.Approval {
			t.scheduleNotice(waiting)
		}
		t.deadline.pause(waiting != prompts.Working)
		t.changes.event()
		t.label()
	}
}
