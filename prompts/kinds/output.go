package kinds

import (
	"slices"
	"strings"
	"unicode/utf8"

	"cuemux/prompts"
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

// FromBytes returns the output in the bytes that followed the input, which was
// typed on the screen before, in a terminal so many columns wide.
func (e Exchange) FromBytes(before Screen, raw []byte, width int) string {
	shown, marks := e.Next, 0
	start := e.echoEnd(raw)
	if start < 0 && e.Echoed {
		start = afterEach(e.At.Kind.accepted, raw, e.Input)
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

// gluedOutput returns output that shares the prompt's line because it lacks a final newline. An
// earlier copy of the prompt shows where that output ends.
func gluedOutput(screen Screen) string {
	for i, prompt := nearestPrompt(screen.Above); i >= 0; i, prompt = nearestPrompt(screen.Above[:i]) {
		glued, is := strings.CutSuffix(screen.Line, prompt)
		shrunk := prompt == "❯ " && !strings.HasSuffix(glued, "  ") // zsh and fish pad such output with spaces.
		if !is || shrunk || matches(`^\(\S+\) $`, glued) {
			continue
		}
		// A bare "$ " may be output, between two copies of a prompt that ends so.
		if _, earlier := nearestPrompt(screen.Above[:i]); len(prompt) == len("$ ") && earlier == screen.Line {
			return ""
		}
		return glued
	}
	return ""
}

// nearestPrompt finds the last line that starts as a shell's prompt does, else -1.
func nearestPrompt(lines []string) (index int, prompt string) {
	for i, line := range slices.Backward(lines) {
		if at := find(`^.*?[$#%>❯] `, line); at != nil {
			return i, line[:at[1]]
		}
	}
	return -1, ""
}

// echoLines counts the lines that show the input. Editors indent it, break it
// and put prompts beside it, so only its other characters are compared.
func (e Exchange) echoLines(lines []string) int {
	const mostAdded = 2 // lines in a row that an editor adds of its own
	want := squeeze(e.Input.Text)
	count := min(1, len(lines))
	for i := 0; i < len(lines) && i <= count+mostAdded && want != ""; i++ {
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
