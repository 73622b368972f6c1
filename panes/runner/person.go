package runner

import (
	"bytes"
	"strings"
	"syscall"
	"unicode/utf8"

	"cuemux/panes/probe"
	"cuemux/store"
)

// typed takes a person's keys, from the pane or an attached terminal.
func (t *task) typed(keys []byte, inPane bool) {
	if len(keys) == 0 {
		return
	}
	<-t.ready
	mayAllow := !inPane || t.personAnswers(keys)
	defer t.lockForInput()()
	finding := t.runProbe()
	if !t.live || t.approval.takeKeys(t, keys, mayAllow) || t.watch.timer == nil {
		return
	}
	if !t.input.takenOver {
		t.input.takenOver, t.input.onlyAnswers = true, t.watch.waiting.IsQuestion()
		t.label()
	}
	if !isFocusReport(keys) {
		t.input.typists.count(byPerson)
		t.input.interrupted = bytes.HasSuffix(keys, []byte(interrupt))
		t.watch.typedAt = true
		t.dropHeld()
	}
	if t.input.pipeInode != 0 && finding.Reads != probe.Terminal {
		t.editLine(keys, finding.Secret)
	} else {
		t.sizing.personEdits = finding.Raw && !finding.Secret
		t.fitTerminal()
		t.toTerminal(string(keys), finding)
	}
	// Half an answer leaves the prompt as it was, so that an agent can wait it out.
	if bytes.ContainsAny(keys, lineEnds) {
		t.probe().Answered(t.cleaner.Display())
		t.noteAnswer()
		if t.input.onlyAnswers {
			t.input.takenOver = false
			t.label()
		}
	} else {
		t.noteActivity()
		t.cancelNotice()
	}
}

// isFocusReport recognises what a terminal sends by itself, when a person looks at it or away.
func isFocusReport(keys []byte) bool { return string(keys) == "\x1b[I" || string(keys) == "\x1b[O" }

// editLine stands in for a terminal's line editing, which a pipe lacks.
func (t *task) editLine(keys []byte, secret bool) {
	const escape, backspace, erase, eraseLine = "\x1b", "\b", "\x7f", "\x15"
	in := &t.input
	eraseLast := func() {
		_, size := utf8.DecodeLastRune(in.draft)
		if in.draft = in.draft[:len(in.draft)-size]; size > 0 && !secret {
			t.echoKeys("\b \b")
		}
	}
	for len(keys) > 0 && in.pipeInode != 0 {
		_, size := utf8.DecodeRune(keys)
		key := string(keys[:size])
		keys = keys[size:]
		switch key {
		case escape: // an arrow or the like
			return
		case backspace, erase:
			eraseLast()
		case eraseLine:
			for len(in.draft) > 0 {
				eraseLast()
			}
		case "\r", "\n":
			if secret {
				t.masking.notePassword(string(in.draft) + "\n")
			}
			in.pipe.write(append(in.draft, '\n'))
			in.draft = nil
			t.echoKeys("\r\n")
		case interrupt, quit, suspend, endOfFile:
			if key == endOfFile && len(in.draft) > 0 {
				in.pipe.write(in.draft)
			} else {
				t.keyToPipe(key)
			}
			in.draft = nil
		default:
			if in.draft = append(in.draft, key...); !secret {
				t.echoKeys(echoed(key))
			}
		}
	}
}

// echoKeys shows a person what they typed, wherever they typed it.
func (t *task) echoKeys(text string) {
	t.say(text)
	t.stream.say(text)
}

// addCauses adds to a result what people had to do with it. It takes mu itself.
func (t *task) addCauses(result *store.Result) {
	const endedByInterrupt = 128 + int(syscall.SIGINT)
	t.mu.Lock()
	defer t.mu.Unlock()
	result.Delayed = t.delayed
	switch reason := t.killReason.Load(); {
	case result.State == store.Killed && reason != nil && *reason != "":
		result.Reason = strings.TrimSuffix(*reason+"; "+result.Reason, "; ")
	case result.ExitCode == endedByInterrupt && t.input.interrupted && !t.spec.Streamed:
		result.Reason = strings.TrimSuffix("a person ended it with Ctrl-C; "+result.Reason, "; ")
	}
}
