package runner

import (
	"bytes"
	"unicode/utf8"

	"cuemux/panes/probe"
)

// typed takes a person's keys, from the pane or an attached terminal.
func (t *task) typed(keys []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.live || len(keys) == 0 || t.approval.takeKeys(t, keys) || t.watch.probe == nil {
		return
	}
	if !t.input.takenOver {
		t.input.takenOver = true
		t.label()
	}
	finding := t.look()
	if t.input.pipeInode != 0 && finding.Reads != probe.Terminal {
		t.editLine(keys, finding.Secret)
	} else {
		t.toTerminal(string(keys), finding)
	}
	// Half an answer leaves the prompt as it was, so that an agent can wait it out.
	if bytes.ContainsAny(keys, lineEnds) {
		t.watch.probe.Answered(t.cleaner.Display())
		t.answered()
	} else {
		t.stirred()
		t.cancelNotice()
	}
}

// editLine stands in for a terminal's line editing, which a pipe lacks.
func (t *task) editLine(keys []byte, secret bool) {
	const escape, backspace, erase, eraseLine = "\x1b", "\b", "\x7f", "\x15"
	in := &t.input
	rubOut := func() {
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
			rubOut()
		case eraseLine:
			for len(in.draft) > 0 {
				rubOut()
			}
		case "\r", "\n":
			in.pipe.enqueue(append(in.draft, '\n'), false)
			in.draft = nil
			t.echoKeys("\r\n")
		case interrupt, quit, suspend, endOfFile:
			if key == endOfFile && len(in.draft) > 0 {
				in.pipe.enqueue(in.draft, false)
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
	if t.say(text); t.input.echoTo != nil {
		_ = t.input.echoTo.send(message{Output: []byte(text), Aside: true})
	}
}
