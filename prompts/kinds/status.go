package kinds

import (
	"bytes"
	"strconv"
	"strings"
)

// StatusMark returns the exit status that a shell's integration has reported in
// the bytes that followed one command (OSC 133, or VS Code's 633).
func StatusMark(raw []byte) (status int, found bool) {
	marks := compiled(`\x1b\][16]33;D;(\d{1,3})[;\a\x1b]`).FindAllSubmatchIndex(raw[max(0, len(raw)-8192):], -1)
	if len(marks) == 0 {
		return 0, false
	}
	tail, last := raw[max(0, len(raw)-8192):], marks[len(marks)-1]
	if !bytes.Contains(tail[last[0]:], []byte("33;A")) { // No prompt follows, so the mark is output.
		return 0, false
	}
	status, err := strconv.Atoi(string(tail[last[2]:last[3]]))
	return status, err == nil
}

// StatusStep is a step in asking a shell's line editor to expand "$?" on an
// empty line. No command runs, so the history and "$?" itself stay as they are.
type StatusStep struct {
	Keys string
	// back holds the keys that return the cursor to the end of the line, if the step moved it.
	back string
	// expect matches the screen after the step, with "▮" at the cursor.
	expect string
}

// The text ",$?," is typed in two parts. Over one character the cursor moves back by a backspace.
// Over more, readline may start from the left margin, which puts it in the wrong place behind
// output that lacks its newline.
const statusStart, statusRest = ",", "$?,"

// StatusSteps returns the steps for the shell at p, or none. seesBelow says that
// screens will have their Below.
func (p Prompt) StatusSteps(sight Sight, seesBelow bool) []StatusStep {
	// Swapping the cursor with the mark, which is at the line's start, proves that
	// the keys are emacs's and that nothing else is on the line to be expanded.
	const swap, expanded = "\x18\x18", `,\d{1,3},▮`
	check := StatusStep{Keys: insertMode + statusStart + swap, back: swap, expect: `▮,(?: {2,}.*| *)\n`}
	switch {
	case p.Relayed, !sight.Editing:
	case p.Kind.Name == "bash":
		return []StatusStep{check, {Keys: swap + statusRest + "\x1b\x05", expect: expanded}}
	case p.Kind.Name == "zsh" && seesBelow: // Called by name, since a plugin's wrapper around the widget would reset "$?".
		return []StatusStep{check, {Keys: swap + statusRest + "\x1bx.expand-word", back: "\a", expect: `\nexecute: \.expand-word_`}, {Keys: "\r", expect: expanded}}
	}
	return nil
}

// Done reports whether the screen shows the step's effect.
func (s StatusStep) Done(now Screen) bool {
	return matches(s.expect, now.Line+"▮"+now.Rest+"\n"+now.Below)
}

// Undo returns the keys that delete all that the steps have typed, once this
// one has failed.
func (s StatusStep) Undo(now Screen) string {
	const erase, whole = "\x7f", statusStart + statusRest
	left := compiled(`,(?:\$\?,)?(?:\^X|x?\.expand-word)*$`).FindString(now.Line)
	switch {
	case s.back == "\a" && (left == whole || left == "" && strings.Contains(now.Rest+now.Below, whole)):
		return s.back + strings.Repeat(erase, len(whole))
	case left == "" && s.back != "" && strings.Contains(now.Rest+now.Below, statusStart):
		return s.back + erase
	default:
		return strings.Repeat(erase, len(left)-strings.Count(left, "^X"))
	}
}

// StatusShown reads the status after the last step, with the keys that delete it.
func StatusShown(now Screen) (status int, erase string) {
	word := compiled(`,\d+,$`).FindString(now.Line)
	status, _ = strconv.Atoi(strings.Trim(word, ","))
	return status, strings.Repeat("\x7f", len(word))
}

// StatusGone reports whether the text that the steps typed has been deleted. empty is the screen
// from before the steps.
func StatusGone(empty, now Screen) bool {
	return strings.Count(now.Line+now.Rest, ",") <= strings.Count(empty.Line+empty.Rest, ",")
}

// Runs reports whether a shell runs a command for text, and so sets a new status.
func (k *Kind) Runs(text string) bool { return matches(`(?m)^\s*[^#\s]`, text) && !k.unfinished(text) }
