package runner

import (
	"bytes"
	"context"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"cuemux/panes/probe"
)

// repeatTime is how long after a password a send waits for the next prompt.
const repeatTime = 3 * time.Second

// secret keeps a password out of the output where the program itself does not.
// The task's methods below need mu held, unless they say otherwise.
type secret struct {
	// echoOff holds the terminal's modes while the runner keeps its echo off.
	echoOff *unix.Termios
	// line is what was typed in raw mode, where the program does the echoing,
	// and unechoed its end that has not come back yet.
	line, unechoed []byte
	// typedAt is when the last key of a password was.
	typedAt time.Time
}

// hideEcho comes before text is typed at a password prompt.
func (t *task) hideEcho(text string, modes unix.Termios) {
	s := &t.input.secret
	s.typedAt = time.Now()
	if modes.Lflag&unix.ECHO != 0 {
		modes.Lflag = modes.Lflag&^unix.ECHO | unix.ECHONL
		t.terminal.setModes(modes)
		s.echoOff = new(t.terminal.modes())
	}
	if modes.Lflag&unix.ICANON != 0 {
		return
	}
	for _, b := range []byte(text) {
		if b == '\x7f' || b == '\b' {
			_, size := utf8.DecodeLastRune(s.line)
			s.line = s.line[:len(s.line)-size]
		} else if b >= ' ' {
			s.line, s.unechoed = append(s.line, b), append(s.unechoed, b)
		}
	}
}

// restoreEcho undoes hideEcho once the line is in, unless the program has set
// modes of its own meanwhile.
func (t *task) restoreEcho() {
	in := &t.input
	if in.secret.echoOff == nil || in.column > 0 || in.terminal.backlog() > 0 {
		return
	}
	probe.Readable(t.terminal.slaveFd) // The terminal echoes on delivery, which this awaits.
	if modes := t.terminal.modes(); modes == *in.secret.echoOff {
		modes.Lflag = modes.Lflag&^unix.ECHONL | unix.ECHO
		t.terminal.setModes(modes)
	}
	in.secret.echoOff = nil
}

// mask turns a program's echo of the password into stars, up to the end of the
// prompt's line. Other output is left as it is.
func (s *secret) mask(output []byte) {
	const shortestRedraw = 3 // less would match the prompt itself
	if len(s.line) == 0 {
		return
	}
	output, _, ended := bytes.Cut(output, []byte("\n"))
	if at := bytes.LastIndex(output, s.line); at >= 0 && len(s.line) >= shortestRedraw {
		copy(output[at:], bytes.Repeat([]byte("*"), len(s.line)))
		s.unechoed = nil
	}
	inSequence := false
	for i, b := range output {
		switch {
		case len(s.unechoed) == 0:
		case b == '\x1b', inSequence:
			inSequence = b < '@' || b == '['
		case b == s.unechoed[0]:
			output[i], s.unechoed = '*', s.unechoed[1:]
		case b > ' ':
			s.unechoed = nil
		}
	}
	if ended {
		s.line, s.unechoed = nil, nil
	}
}

// awaitRepeat holds text back that closely follows a password. It is likely the
// password again, and between two prompts the terminal echoes. It takes mu itself.
func (t *task) awaitRepeat() {
	for {
		t.mu.Lock()
		left, since := repeatTime-time.Since(t.input.secret.typedAt), t.changes.revision
		between := t.live && t.watch.answered && left > 0
		t.mu.Unlock()
		if !between {
			return
		}
		leave := t.attend()
		t.await(context.Background(), Wait{For: left, Since: since})
		leave()
	}
}
