package runner

import (
	"bytes"
	"slices"

	"cuemux/panes/probe"
	"cuemux/prompts"
)

// held is input for a shell's next prompts. Typed at once, it would be read by
// whichever command asks first. The task's methods below need lockForInput.
type held struct {
	lines []Input
	// atShell means that the latest prompt was a shell's.
	atShell bool
	// unsent counts the lines of the latest input that were dropped.
	unsent int
}

// splitLines returns one input for each line. The last has the keys and the end of file.
func splitLines(in Input) (lines []Input) {
	for {
		line, rest, _ := bytes.Cut(in.Text, []byte("\n"))
		if len(rest) == 0 {
			return append(lines, in)
		}
		lines, in.Text = append(lines, Input{Text: line, Enter: true}), rest
	}
}

// holdBack keeps the lines that a shell is not ready for, and returns what is to
// be typed now, if anything.
func (t *task) holdBack(in Input, finding probe.Finding) (now Input, isAny bool) {
	h := &t.input.held
	h.unsent = 0
	if !in.Enter {
		t.dropHeld()
		return in, true
	}
	// Behind a relay a busy shell looks like a command that reads without a prompt, as cat does.
	// Holding is the mistake that does no harm. Text with an end of file is meant for such a reader.
	seemsBusy := finding.Activity == prompts.Busy || finding.Relayed() && !in.EOF
	shellIsBusy := h.atShell && t.watch.answered && seemsBusy && in.Seen != nil && !in.Ahead
	switch {
	case len(h.lines) > 0, shellIsBusy:
		h.lines = append(h.lines, splitLines(in)...)
		return Input{}, false
	case h.atShell && finding.Waiting == prompts.REPL:
		lines := splitLines(in)
		h.lines = lines[1:]
		return lines[0], true
	}
	return in, true
}

// typeHeld is called at each new prompt. It types the next held line if the prompt is a REPL's or
// shell's, and reports whether it did.
func (t *task) typeHeld(finding probe.Finding, display prompts.Display) bool {
	h := &t.input.held
	h.atShell = finding.Waiting == prompts.REPL && (prompts.IsShell(finding.Process.Name) || display.EndsLikeShellPrompt())
	if len(h.lines) == 0 || finding.Waiting != prompts.REPL {
		t.dropHeld()
		return false
	}
	line := h.lines[0]
	h.lines = slices.Delete(h.lines, 0, 1)
	t.deliver(line, finding)
	return true
}

func (t *task) dropHeld() {
	if h := &t.input.held; len(h.lines) > 0 {
		h.unsent, h.lines = len(h.lines), nil
	}
}
