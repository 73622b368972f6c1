package kinds

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"cuemux/prompts"
)

// A line editor that takes pastes says so when it starts, and again when it ends.
const (
	editorOn  = "\x1b[?2004h"
	editorOff = "\x1b[?2004l"
)

// Exchange is one input and the screen that it led to.
type Exchange struct {
	Input Input
	// At is the prompt that was typed at, and Next the one that shows now, if any.
	At, Next Prompt
	// Screen is the terminal now.
	Screen Screen
	// Echoed says that the input shows.
	Echoed bool
}

// Submitted returns where the editor's part of raw, the bytes that followed
// input, ends by the editor's own word; or -1.
func Submitted(raw []byte, input Input) int {
	newline := bytes.IndexByte(raw, '\n')
	if newline < 0 {
		return -1
	}
	const zsh = editorOff + "\r\r\n" // the others move to the next line first
	if at := bytes.Index(raw, []byte(zsh)); at >= 0 && (input.Pasted || at < newline) {
		return at + len(zsh)
	}
	// A theme may then draw the line again, with a shorter prompt.
	if redraw := compiled(`\x1b\[\?2004l[^\n]*\r\r[^\n]*\x1b\[J`); input.Pasted {
		if at := redraw.FindIndex(raw[:min(len(raw), 4*len(input.Keys)+prompts.Reach)]); at != nil {
			for range strings.Count(input.Text, "\n") + 1 {
				if next := bytes.Index(raw[at[1]:], []byte("\r\r\n")); next >= 0 {
					at[1] += next + 3
				}
			}
			return at[1]
		}
	}
	if at := bytes.Index(raw[newline:], []byte(editorOff)); at == 1 || input.Pasted && at > 0 {
		return newline + at + len(editorOff)
	}
	return -1
}

// Forged reports whether p, which ends the bytes raw, is output that imitates a
// prompt. The kernel cannot tell that of a REPL that reads while it works on an
// input, typed at the prompt at.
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
	return step > 1 || step < 0 && !strings.Contains(input.Text, "respawn") && p.Text[:1] == at.Text[:min(1, len(at.Text))]
}

// FromBytes returns the output in the bytes that followed the input, which was
// typed on the screen before, in a terminal so many columns wide.
func (e Exchange) FromBytes(before Screen, raw []byte, width int) string {
	shown, marks := e.Next, 0
	start := Submitted(raw, e.Input)
	if e.At.Kind.accepted != "" && start < 0 {
		if at := compiled(e.At.Kind.accepted).FindIndex(raw); at != nil {
			start = at[1]
		}
	}
	if shown.Kind != nil && shown.Kind.shell {
		if end, width := promptStart(raw, max(0, start), shown); end >= 0 {
			raw, marks, e.Next = raw[:end], width, Prompt{}
		}
	}
	var cleaner *prompts.Cleaner
	var seeded int
	if start >= 0 {
		cleaner, raw, e.Echoed = prompts.NewCleaner(width), raw[start:], false
	} else {
		cleaner, seeded = Resume(before, width), len(before.Above)
	}
	_, _ = cleaner.Write(raw)
	cleaner.Flush()
	text := cleaner.Text()
	for ; marks > 0; marks-- {
		_, size := utf8.DecodeLastRuneInString(text)
		text = text[:len(text)-size]
	}
	lines := strings.Split(text, "\n")
	return e.FromLines(lines[min(seeded, len(lines)-1):])
}

// Resume returns a cleaner that stands where the screen's cursor does.
func Resume(screen Screen, width int) *prompts.Cleaner {
	cleaner := prompts.NewCleaner(width)
	for _, line := range screen.Above {
		_, _ = cleaner.Write([]byte(line + "\n"))
	}
	_, _ = cleaner.Write([]byte(screen.Line))
	return cleaner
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
	if on := bytes.LastIndex(raw[from:], []byte(editorOn)); on >= 0 {
		cleaner := prompts.NewCleaner(0)
		_, _ = cleaner.Write(raw[from+on:])
		if !blank(cleaner.Text()) {
			return from + on, 0
		}
	}
	return -1, 0
}

// FromLines returns the output in the lines from the prompt that was typed at
// to the end.
func (e Exchange) FromLines(lines []string) string {
	if e.Next.Kind != nil {
		lines = e.withoutPrompt(lines)
	}
	if e.Echoed {
		lines = lines[e.echoLines(lines):]
	}
	text := strings.TrimRight(strings.Join(lines, "\n"), " \n")
	if e.At.Kind.silent || e.Next.Debugger {
		text = strings.TrimLeft(text, "\n")
	}
	return text
}

func (e Exchange) withoutPrompt(lines []string) []string {
	text := strings.TrimRight(e.Next.Text, " ")
	for i := len(lines) - 1; i >= 0; i-- {
		if blank(lines[i]) {
			continue
		}
		if text == "" { // The cursor has left the prompt's line.
			if e.Next.State == Ready {
				return lines[:i]
			}
			break
		}
		at := strings.LastIndex(lines[i], text)
		if at < 0 {
			continue
		}
		if e.Next.Kind.shell {
			return withoutHeader(lines[:i], e.Screen)
		}
		return append(lines[:i:i], lines[i][:at])
	}
	return lines
}

// withoutHeader ends lines where the shell's prompt on the screen begins.
func withoutHeader(lines []string, screen Screen) []string {
	lines = lines[:max(0, len(lines)-headerLines(screen)):len(lines)]
	if glued := gluedOutput(screen); glued != "" {
		return append(lines[:len(lines):len(lines)], glued)
	}
	return lines
}

// gluedOutput returns output that stands on the prompt's line, for want of a
// newline. An earlier copy of the prompt shows where it ends.
func gluedOutput(screen Screen) string {
	for i := len(screen.Above) - 1; i >= 0; i-- {
		if at := find(`^.*?[$#%>❯] `, screen.Above[i]); at != nil {
			if glued, is := strings.CutSuffix(screen.Line, screen.Above[i][:at[1]]); is && !matches(`^\(\S+\) $`, glued) {
				return glued
			}
		}
	}
	return ""
}

// echoLines counts the lines that show the input. Editors indent it, break it
// and put prompts beside it, so only its other characters are compared.
func (e Exchange) echoLines(lines []string) int {
	const mostStrangers = 2 // lines in a row that an editor adds of its own
	want := squeeze(e.Input.Text)
	count := min(1, len(lines))
	for i := 0; i < len(lines) && i <= count+mostStrangers && want != ""; i++ {
		line := lines[i]
		if e.Input.Pasted && i == count && !e.At.Kind.shell && matches(e.At.Kind.more, line+" ") {
			count++ // Such an editor may show only a part of the block, and tabs as ^I.
			continue
		}
		if rest, is := strings.CutPrefix(line, e.At.Text); is && i == 0 {
			line = rest
		} else if at := find(e.At.Kind.more, line+" "); at != nil && !strings.HasPrefix(want, squeeze(line)) {
			line = line[min(at[1], len(line)):]
		} else if at, _ := e.At.Kind.promptIn(line); at != nil && i == 0 {
			line = line[at[1]:]
		} else if at := strings.Index(squeeze(line), want[:min(len(want), 8)]); at > 0 && i == 0 {
			line = squeeze(line)[at:] // The shell has redrawn its prompt.
		}
		shown := squeeze(line)
		same := 0
		for same < len(shown) && same < len(want) && shown[same] == want[same] {
			same++
		}
		if same > 0 && (i == 0 || same >= len(shown)-1 || same == len(want)) {
			want, count = want[same:], i+1
		} else if shown == "" && i == count && len(want) < len(squeeze(e.Input.Text)) {
			count++
		}
	}
	// The closing Return of a block leaves an empty line of it.
	for count < len(lines) && e.Input.Text != strings.TrimSpace(e.Input.Text) && blank(lines[count]) {
		count++
	}
	return count
}
