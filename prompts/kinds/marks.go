package kinds

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"cuemux/prompts"
)

// A line editor turns bracketed paste on when it starts to read a line, and off when it has one.
const (
	editorOn  = "\x1b[?2004h"
	editorOff = "\x1b[?2004l"
)

// outputMark matches the OSC 133 code that some shells put before a command's output.
const outputMark = `\x1b\]133;C[^\a\x1b]*(?:\a|\x1b\\)`

// Submitted returns the offset in raw, the bytes that followed input, at which the line editor's
// echo ends. It relies on editorOff, and returns -1 if that does not settle it.
func Submitted(raw []byte, input Input) int {
	newline, off := bytes.IndexByte(raw, '\n'), bytes.Index(raw, []byte(editorOff))
	if off < 0 {
		return -1
	}
	end := off + len(editorOff)
	// Where zsh has used the row below, as for a list of completions, it moves down to it.
	if down := compiled(`^\r*\x1b\[\d*B\r(?:\x1b\[J)?`).Find(raw[end:]); down != nil && (input.Pasted || newline < 0 || off < newline) {
		return end + len(down)
	}
	if newline < 0 {
		return -1
	}
	// fish 4 sends editorOff, moves to the next line, and then marks where the output begins.
	if mark := compiled(`^(?:\x1b\[[\d;?>]*[A-Za-z]|\x1b>|[\r\n])*` + outputMark).Find(raw[end:]); mark != nil && (input.Pasted || off < newline) {
		return end + len(mark)
	}
	line, _, _ := bytes.Cut(raw[end:], []byte("\n"))
	switch {
	case !input.Pasted && off > newline+1: // A later program sent this editorOff.
		return -1
	case string(line) == "\r\r": // zsh has yet to leave the line.
		return end + len(line) + 1
	case off < newline && bytes.Contains(line, []byte(editorOn)): // fish 4 sends editorOff at every key, so use its output mark.
		if at := compiled(outputMark).FindIndex(raw); at != nil {
			return at[1]
		}
		return -1
	case input.Pasted && matches(`\r\r.*\x1b\[J`, string(line)): // A zsh theme redraws it with a shorter prompt.
		return end + max(0, afterEach(`\r\r\n`, raw[end:], input))
	case off < newline && !input.Pasted:
		return -1
	}
	return end
}

// echoEnd is [Submitted], but also skips what zsh redraws after editorOff, as it does with a
// highlighting plugin. The redraw ends when the cursor moves below the text.
func (e Exchange) echoEnd(raw []byte) int {
	end := Submitted(raw, e.Input)
	if end < 0 || e.At.Kind.Name != "zsh" || !bytes.HasSuffix(raw[:end], []byte(editorOff)) {
		return end
	}
	row := 0
	for _, at := range compiled(`\x1bM|\x1b\[(\d*)([AB])\r?|\n`).FindAllSubmatchIndex(raw[end:min(len(raw), end+prompts.Reach)], 200) {
		rows, up := 1, raw[end+at[1]-1] == 'M'
		if at[2] >= 0 {
			count, _ := strconv.Atoi(string(raw[end+at[2] : end+at[3]]))
			rows, up = max(1, count), raw[end+at[4]] == 'A'
		}
		if up {
			rows = -rows
		}
		if row += rows; row > 0 {
			return end + at[1]
		}
	}
	return end
}

// afterEach returns the offset after a pattern has matched once for each line
// of input, or as often as it does; or -1.
func afterEach(pattern string, raw []byte, input Input) int {
	if pattern == "" || input.Keys == "" {
		return -1
	}
	found := compiled(pattern).FindAllIndex(raw, strings.Count(input.Text, "\n")+1)
	if len(found) == 0 {
		return -1
	}
	return found[len(found)-1][1]
}

// promptStart finds where a shell began its last prompt, however tall, or -1.
// zsh and fish first print a mark for a missing newline, and spaces to the
// margin; marks is how many characters of that come before the offset.
func promptStart(raw []byte, from int, prompt Prompt) (at, marks int) {
	from = max(from, bytes.LastIndex(raw, []byte(editorOff)), len(raw)-prompts.Reach)
	found := compiled(` {8,}\r( *|\S+ )\r`).FindAllSubmatchIndex(raw[from:], -1)
	if len(found) > 0 && (prompt.Kind.Name != "bash" || prompt.Relayed) {
		last := found[len(found)-1]
		mark := string(raw[from+last[2] : from+last[3]])
		if !blank(mark) {
			mark = strings.TrimSpace(mark)
		}
		return from + last[0], utf8.RuneCountInString(mark)
	}
	if on := bytes.LastIndex(raw[from:], []byte(editorOn)); on >= 0 && showsText(raw[from+on:]) {
		return from + on, 0
	}
	return -1, 0
}

// showsText reports whether a terminal's bytes draw more than white space.
func showsText(raw []byte) bool {
	cleaner := prompts.NewCleaner(0)
	_, _ = cleaner.Write(raw)
	return !blank(cleaner.Text())
}

// Undrawn reports whether bash's editor has started and has yet to draw its prompt.
// Text on the cursor's line is then output that lacks its newline.
func (p Prompt) Undrawn(raw []byte) bool {
	on := bytes.LastIndex(raw, []byte(editorOn))
	if p.Kind.Name != "bash" || p.Relayed || on < 0 {
		return false
	}
	return !showsText(raw[on:min(len(raw), on+prompts.Reach)])
}

// Forged reports whether p, which ends the bytes raw, is output that imitates a prompt, after
// input was typed at the prompt at. Some REPLs keep reading the terminal while they work, so the
// kernel cannot tell.
func (p Prompt) Forged(at Prompt, input Input, raw []byte) bool {
	if p.Kind != at.Kind || !p.Kind.MayWork(input.Text) {
		return false
	}
	if p.Kind.drawn != "" {
		return raw != nil && !matches(p.Kind.drawn, string(raw[max(0, len(raw)-32):]))
	}
	number := func(prompt Prompt) int {
		n, _ := strconv.Atoi(strings.Trim(compiled(`\d+\)?> $`).FindString(prompt.Text), ")> "))
		return n
	}
	step := number(p) - number(at)
	// The count starts again in a new shell, such as pry's.
	return step > 1 || step < 0 && !matches(`respawn|continue`, input.Text) && !strings.HasPrefix(p.Text, "pry")
}
