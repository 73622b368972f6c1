package agents

import (
	"slices"
	"strings"
)

// State is what a tab's program is doing.
type State string

// The states.
const (
	Idle    State = "idle"
	Working State = "working"
	// Blocked means that a dialog asks, so that Return would answer it.
	Blocked State = "blocked"
	// Draft means that the agent rests with unsent text in its input box.
	Draft   State = "draft"
	Exited  State = "exited"
	Unknown State = "unknown"
)

// How many lines with text are searched, from the box or the screen's end.
const (
	footerLines        = 20 // a menu of commands opens there
	statusLines        = 15 // a list of steps may stand below the spinner
	dialogLines        = 25
	foreignDialogLines = 8
	finishedLines      = 3 // it may be wrapped
	farewellLines      = 5
)

// View is what a screen says.
type View struct {
	State State
	// Draft is the text in the input box, also while the agent works.
	Draft string
	// Dialog is the words by which a Blocked screen was known.
	Dialog string
	// Transcript is the lines above the input box; without a box, all lines.
	Transcript []string
}

// box is where the input box stands: its frame starts at top, its text is the
// lines from first up to end, and the footer follows.
type box struct{ top, first, end int }

// Read says what the agent's screen shows.
func (p *Profile) Read(s Screen) View {
	r := &p.rules
	b, found := p.findBox(s.Lines)
	view := View{State: Unknown, Transcript: s.Lines}
	// With a box in sight only its footer can ask: above it, the words of a
	// dialog are just conversation.
	asking := lastLines(s.Lines, dialogLines)
	if found {
		asking = s.Lines[b.end:]
		view.Transcript, view.Draft = trimBlank(s.Lines[:b.top]), p.draft(s, b)
	}
	if view.Dialog = r.Dialog.find(asking); view.Dialog == "" {
		view.Dialog = r.DialogTitle.find([]string{s.Title})
	}
	switch {
	case view.Dialog != "":
		view.State, view.Transcript = Blocked, s.Lines
	case !found, len(asking) > 0 && r.Starting.matches(strings.Join(asking[1:], "\n")):
	case r.WorkingTitle.matches(s.Title), slices.ContainsFunc(asking, r.WorkingFooter.matches),
		slices.ContainsFunc(lastLines(view.Transcript, statusLines), r.Working.matches):
		view.State = Working
	case view.Draft != "":
		view.State = Draft
	default:
		view.State = Idle
	}
	return view
}

// MayGoOn reports whether the line that ends this agent's turns is missing. A
// narrow footer can hide the only sign of a turn that goes on.
func (p *Profile) MayGoOn(transcript []string) bool {
	return p.rules.Finished.re != nil && p.rules.Finished.find(lastLines(transcript, finishedLines)) == ""
}

// findBox takes the lowest prompt, and only if it is framed: the same glyph
// marks past messages and the choices of a menu.
func (p *Profile) findBox(lines []string) (b box, found bool) {
	r := &p.rules
	for b.first = len(lines) - 1; b.first >= 0 && !r.Prompt.matches(lines[b.first]); {
		b.first--
	}
	if b.first < 0 {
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
	if r.BoxBottom.re == nil { // unframed, it is a box only as the last line
		return b, b.first == len(lines)-1
	}
	return b, len(lastLines(lines, footerLines)) >= len(lines)-b.end
}

// draft returns the box's text, unless that is a placeholder or a dim suggestion.
func (p *Profile) draft(s Screen, b box) string {
	r := &p.rules
	text, _ := r.Prompt.after(s.Lines[b.first])
	text = strings.TrimSpace(text + "\n" + strings.Join(s.Lines[b.first+1:b.end], "\n"))
	suggestion := slices.Contains(s.dim[b.first:b.end], true) && lettersOf(strings.Join(s.solid[b.first:b.end], "")) == ""
	if !p.collapses(text) && (suggestion || r.Placeholder.matches(text)) {
		return ""
	}
	return text
}

// AnyRow stands for the cursor's row where that is not known.
const AnyRow = -1

// Recognise returns the agent whose input box holds the cursor's row, or nil. It
// is for an agent whose process is out of sight, as behind ssh.
func (ps Profiles) Recognise(s Screen, cursorRow int) *Profile {
	return ps.first(func(p *Profile) bool {
		b, found := p.findBox(s.Lines)
		return found && b.top < b.first && (cursorRow == AnyRow || b.first <= cursorRow && cursorRow < b.end)
	})
}

// Dialog returns the words of any agent's dialog at the end of the screen.
func (ps Profiles) Dialog(s Screen) string {
	for _, p := range ps {
		if words := p.rules.Dialog.find(lastLines(s.Lines, foreignDialogLines)); words != "" {
			return words
		}
	}
	return ""
}

// Departed returns the agent whose parting words end the screen, or nil.
func (ps Profiles) Departed(s Screen) *Profile {
	// The last line is the shell's, where a person may be typing those words.
	parting := lastLines(s.Lines[:max(0, len(s.Lines)-1)], farewellLines)
	return ps.first(func(p *Profile) bool { return slices.ContainsFunc(parting, p.rules.Farewell.matches) })
}
