package agents

import "strings"

// Output is the answer of a program without a profile: the new lines, without the echo and without
// the next prompt. The last line counts as a prompt if prompted is set, or if the bookmarked
// transcript ended in the same line.
func (b Bookmark) Output(transcript []string, prompted bool) Answer {
	fresh := b.fresh(transcript)
	// Matching old text against new fails if the screen scrolled or was cleared, and matches
	// falsely if the same output repeats.
	lost := fresh == 0 && len(b.Sums) > 1 || fresh == len(transcript) && b.Echo.Letters > 0
	if lost {
		fresh = 0
	}
	lines := transcript[fresh:]
	echoed := b.Echo.lineAfter(lines, lost)
	lines = lines[echoed:]
	if last := len(lines) - 1; last >= 0 {
		lines = append(lines[:last:last], b.beforePrompt(lines[last], prompted))
	}
	return Answer{Text: strings.Trim(strings.Join(lines, "\n"), "\n"), Fresh: true, Cut: lost && echoed == 0 && b.Echo.Letters > 0}
}

// beforePrompt returns the output on a last line. Output without a final newline
// shares that line with the prompt.
func (b Bookmark) beforePrompt(line string, prompted bool) string {
	const longestPrompt = 300
	for at := max(0, len(line)-longestPrompt); at < len(line) && len(b.Sums) > 0 && (at == 0 || prompted); at++ {
		if sumLine(line[at:]) == b.Sums[len(b.Sums)-1] {
			return line[:at]
		}
	}
	if prompted {
		return ""
	}
	return line
}

// lineAfter returns the index of the line after the message's first echo or, if last is set, after
// its last. It returns 0 if there is no echo.
func (e Echo) lineAfter(lines []string, last bool) (after int) {
	var shown strings.Builder
	for i := 0; i < len(lines) && e.Letters > 0 && (last || after == 0); i++ {
		from := max(0, shown.Len()-len(e.Tail)+1)
		shown.WriteString(lettersOf(lines[i]))
		if shown.Len() >= e.Letters && strings.Contains(shown.String()[from:], e.Tail) {
			after = i + 1
		}
	}
	if !last && e.Lines > 1 && len(lines) > 0 && (after == 0 || after > e.Lines) {
		return 1 // Each line ran as it was read, so output separates the echoed lines.
	}
	return after
}
