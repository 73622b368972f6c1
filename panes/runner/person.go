package runner

import (
	"bytes"
	"unicode/utf8"

	"cuemux/panes/probe"
)

// typed takes a person's keys, from the pane or an attached terminal.
func (t *task) typed(keys []byte) {
	if len(keys) == 0 {
		return
	}
	<-t.ready
	defer t.lockForInput()()
	finding := t.runProbe()
	if !t.live || t.approval.takeKeys(t, keys) || t.watch.timer == nil {
		return
	}
	if !t.input.takenOver {
		t.input.takenOver = true
		t.label()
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
	} else {
		t.noteActivity()
		t.cancelNotice()
	}
}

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
