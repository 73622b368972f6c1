package runner

import (
	"bytes"
	"sync"
	"time"
	"unicode/utf8"
)

const (
	// A viewer is written to this long after output begins, which gathers all of
	// a short command into one write after its reply, and at most each frameTime.
	gatherTime = 4 * time.Millisecond
	frameTime  = 16 * time.Millisecond
	// Above burstLimit unwritten bytes, output is a flood. Until it ebbs, each
	// floodFrame shows only its last floodLimit bytes.
	burstLimit, floodLimit = 192 << 10, 4 << 10
	floodFrame             = 100 * time.Millisecond
	// fullscreenLimit bounds what a full-screen program can pile up for a stuck viewer.
	fullscreenLimit = 2 << 20
)

const skipNotice = "\x1b[0m\r\n\x1b[2m… output skipped here; `cuemux logs` has it\x1b[0m\r\n"

// viewer passes output to a pane or an attached terminal, never making the
// command wait for it.
type viewer struct {
	write   func([]byte) error
	writing sync.Mutex // held from taking output until it is written

	mu sync.Mutex // guards all below
	// kept is always written. output follows it, and may be cut short in a flood.
	kept, output []byte
	// fullscreen means that output has a full-screen program's drawing in it.
	fullscreen       bool
	skipped, flooded bool
	due              bool
	next             time.Time
}

func newViewer(write func([]byte) error) *viewer { return &viewer{write: write} }

// add shows the command's output.
func (v *viewer) add(raw []byte, fullscreen bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.fullscreen = v.fullscreen || fullscreen
	limit := burstLimit
	if v.fullscreen {
		limit = fullscreenLimit
	} else if v.flooded {
		limit = 2 * floodLimit
	}
	if len(v.output)+len(raw) > limit {
		v.output, v.skipped, v.flooded = lastLines(v.output, raw, floodLimit), true, true
	} else {
		v.output = append(v.output, raw...)
	}
	v.schedule()
}

// lastLines returns at most so many bytes from the end of old and more, from the
// start of a line if there is one. It reuses old.
func lastLines(old, more []byte, most int) []byte {
	more = more[max(0, len(more)-most):]
	text := old[:copy(old, old[max(0, len(old)+len(more)-most):])]
	text = append(text, more...)
	start := bytes.IndexByte(text[:len(text)/2], '\n') + 1
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[:copy(text, text[start:])]
}

// say shows text of the runner's own, which is never thinned.
func (v *viewer) say(text string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.keep()
	if len(v.kept) > fullscreenLimit {
		v.kept = nil
	}
	v.kept = append(v.kept, text...)
	v.schedule()
}

// keep moves output to kept. The viewer's terminal is raw, so a pipe's newlines
// get their carriage returns here.
func (v *viewer) keep() {
	if v.skipped {
		v.kept = append(v.kept, skipNotice...)
	}
	if v.fullscreen {
		v.kept = append(v.kept, v.output...)
	} else {
		v.kept = append(v.kept, withReturns(v.output)...)
	}
	v.flooded = v.skipped
	v.output, v.skipped, v.fullscreen = v.output[:0], false, false
}

func withReturns(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }

func (v *viewer) schedule() {
	if !v.due {
		v.due = true
		time.AfterFunc(max(gatherTime, time.Until(v.next)), v.flush)
	}
}

// flush writes what is waiting. It blocks for as long as the viewer does.
func (v *viewer) flush() {
	v.writing.Lock()
	defer v.writing.Unlock()
	v.mu.Lock()
	v.keep()
	text := v.kept
	v.kept, v.due, v.next = nil, false, time.Now().Add(frameTime)
	if v.flooded {
		v.next = time.Now().Add(floodFrame)
	}
	v.mu.Unlock()
	if len(text) > 0 {
		_ = v.write(text) // its reader notices that a viewer has gone
	}
}
