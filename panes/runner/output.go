package runner

import (
	"bytes"
	"syscall"

	"cuemux/prompts"
)

// maxUnreadAnswers bounds the answers to queries that a program leaves unread.
const maxUnreadAnswers = 4 << 10

// eofEcho is how macOS echoes the EOF key, which Linux does not echo.
var eofEcho = []byte("^D\b\b")

// output takes what a pump has read. It takes its locks itself.
func (t *task) output(raw []byte, onTerminal, afterPause bool) {
	if onTerminal && bytes.Contains(raw, eofEcho) {
		raw = bytes.ReplaceAll(raw, eofEcho, nil)
	}
	t.disk.Lock()
	defer t.disk.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watch.wroteOnTerminal = onTerminal
	t.input.secret.mask(raw)
	if afterPause {
		t.cleaner.Pause(raw)
	}
	_, _ = t.cleaner.Write(raw)
	t.fitTerminal()
	for _, c := range t.taps {
		c.add(raw)
	}
	t.noteActivity()
	t.writeLog(false)
	t.changes.output()
}

// Show implements prompts.Relay, with mu held.
func (t *task) Show(raw []byte) {
	fullscreen := t.cleaner.AltScreen()
	t.screen.add(raw, fullscreen)
	for _, v := range t.viewers {
		v.add(raw, fullscreen)
	}
}

// Asked implements prompts.Relay, with mu held. The runner answers for every
// viewer, so that no answer arrives as a person's keys. Only a client that gets
// the exact output has a terminal that answers by itself.
func (t *task) Asked(query prompts.Query) {
	if t.spec.Streamed && !t.spec.Tied || t.input.terminal.backlog() > maxUnreadAnswers {
		return
	}
	// A program that awaits an answer turns echo off. Any other, such as cat
	// showing a file, would leave it to be read as typed text.
	if t.terminal.modes().Lflag&syscall.ECHO != 0 {
		return
	}
	var row, column int
	if query == prompts.CursorPosition {
		row, column = t.screen.cursor()
	}
	if answer := query.Answer(row, column); answer != "" {
		t.input.terminal.write([]byte(answer))
	}
}
