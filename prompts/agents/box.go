package agents

import (
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// box is where the input box stands: its frame starts at top, its text is the
// lines from first up to end, and the footer follows.
type box struct{ top, first, end int }

// withoutSides cuts off what the agent draws to the right of its text: a
// sidebar, a scrollbar, times.
func (p *Profile) withoutSides(lines []string) []string {
	r := &p.rules
	bottom := lastLines(lines, 2)
	hasSidebar := r.Sidebar.last(bottom) >= 0
	if !hasSidebar && r.Margin.re == nil {
		return lines
	}
	var columns int
	if hasSidebar {
		line := bottom[r.Sidebar.last(bottom)]
		columns = displaywidth.String(line[:r.Sidebar.re.FindStringIndex(line)[0]])
	}
	cut := make([]string, len(lines))
	for i, line := range lines {
		if hasSidebar {
			line = displaywidth.TruncateString(line, columns, "")
		}
		if r.Margin.matches(line) {
			line = line[:r.Margin.re.FindStringIndex(line)[0]]
		}
		cut[i] = strings.TrimRight(line, " ")
	}
	return trimBlank(cut)
}

// findBox finds the input box, which must be near the end of the screen.
func (p *Profile) findBox(lines []string) (b box, found bool) {
	if p.rules.Prompt.re == nil {
		b, found = p.findBoxByBottom(lines)
	} else {
		b, found = p.findBoxByPrompt(lines)
	}
	return b, found && len(lastLines(lines, footerLines)) >= len(lines)-b.end
}

// findBoxByPrompt takes the lowest prompt, and only if it is framed: the same
// glyph marks past messages and the choices of a menu.
func (p *Profile) findBoxByPrompt(lines []string) (b box, found bool) {
	r := &p.rules
	if b.first = r.Prompt.last(lines); b.first < 0 {
		return b, false
	}
	for b.top = b.first; r.BoxTop.re != nil && !r.BoxTop.matches(lines[b.top]); b.top-- {
		if b.top == 0 || b.first-b.top > int(r.BoxGap) {
			return b, false
		}
	}
	for b.end = b.first + 1; b.end < len(lines) && !r.BoxBottom.matches(lines[b.end]); {
		b.end++
	}
	// If the profile has no bottom edge, the prompt must be on the last line.
	return b, r.BoxBottom.re != nil || b.first == len(lines)-1
}

// findBoxByBottom finds a box without a prompt sign: the lines above the lowest bottom edge.
func (p *Profile) findBoxByBottom(lines []string) (b box, found bool) {
	r := &p.rules
	b.end = r.BoxBottom.last(lines)
	for b.first = b.end; b.first > 0 && r.BoxLine.matches(lines[b.first-1]) && !r.BoxTop.matches(lines[b.first-1]); {
		b.first--
	}
	b.top = b.first - 1
	framed := b.top >= 0 && (r.BoxTop.re == nil || r.BoxTop.matches(lines[b.top]))
	// Such an agent may draw a dialog in the same frame, in the box's place.
	return b, framed && b.first < b.end && r.Dialog.last(lines[b.first:b.end]) < 0
}

// draft returns the box's text, unless that is a placeholder or a dim suggestion.
func (p *Profile) draft(s Screen, b box) string {
	r := &p.rules
	lines := slices.Clone(s.Lines[b.first:b.end])
	lines[0], _ = r.Prompt.after(lines[0])
	for i := range lines {
		lines[i], _ = r.BoxLine.after(lines[i])
	}
	for r.BoxStatus && len(lines) > 0 && lines[len(lines)-1] != "" {
		lines = lines[:len(lines)-1]
	}
	text := strings.TrimSpace(strings.Join(lines, "\n"))
	suggestion := slices.Contains(s.dim[b.first:b.end], true) && lettersOf(strings.Join(s.solid[b.first:b.end], "")) == ""
	if !p.collapses(text) && (suggestion || r.Placeholder.matches(text)) {
		return ""
	}
	return text
}
