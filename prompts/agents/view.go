package agents

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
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
	retryLines         = 3
	endingLines        = 12 // an error may be long, with advice below it
)

// View is what a screen says.
type View struct {
	State State
	// Draft is the text in the input box, also while the agent works.
	Draft string
	// Dialog is the words by which a Blocked screen was known.
	Dialog string
	// Retrying is the line by which a working agent says that it will repeat a failed request.
	Retrying string
	// Failure is the error that ended the last turn, and Interrupted says that Escape did.
	Failure     string
	Interrupted bool
	// Background names the work that goes on after the turn, such as "1 shell".
	Background string
	// Transcript is the lines above the input box; without a box, all lines.
	Transcript []string
}

// Read says what the agent's screen shows.
func (p *Profile) Read(s Screen) View {
	r := &p.rules
	s.Lines = p.withoutSides(s.Lines)
	b, found := p.findBox(s.Lines)
	view := View{State: Unknown, Transcript: s.Lines}
	// While the input box shows, a dialog can only be in its footer. Above the box, a dialog's
	// words are just conversation.
	asking := lastLines(s.Lines, dialogLines)
	if found {
		asking = s.Lines[b.end:]
		view.Transcript, view.Draft = trimBlank(s.Lines[:b.top]), p.draft(s, b)
	}
	view.Dialog = cmp.Or(r.Dialog.find(asking), r.Overlay.find(s.Lines), r.DialogTitle.find([]string{s.Title}))
	if found {
		p.readStatus(&view, asking)
	}
	starting := len(asking) > 0 && r.Starting.matches(strings.Join(asking[1:], "\n"))
	working := r.WorkingTitle.matches(s.Title) || r.WorkingFooter.last(asking) >= 0 ||
		r.Working.last(lastLines(view.Transcript, statusLines)) >= 0
	switch {
	case view.Dialog != "":
		view.State, view.Transcript = Blocked, s.Lines
	case !found, starting:
	case working, view.Retrying != "":
		view.State = Working
	case view.Draft != "":
		view.State = Draft
	default:
		view.State = Idle
	}
	if view.State == Idle || view.State == Draft {
		view.Failure, view.Interrupted = p.ending(view.Transcript, r.Failure), p.ending(view.Transcript, r.Interrupted) != ""
	}
	return view
}

// readStatus reads the footer and the lines just above the input box.
func (p *Profile) readStatus(view *View, footer []string) {
	near := slices.Concat(lastLines(view.Transcript, retryLines), footer)
	if at := p.rules.Retrying.last(near); at >= 0 {
		view.Retrying = strings.Join(strings.Fields(strings.TrimLeftFunc(near[at], isDecoration)), " ")
	}
	view.Background = strings.TrimFunc(p.rules.Background.find(near), isDecoration)
}

func isDecoration(r rune) bool { return r == ' ' || r > unicode.MaxASCII && !unicode.IsLetter(r) }

// ending returns the paragraph that starts with sign, if it ends the conversation.
func (p *Profile) ending(transcript []string, sign pattern) string {
	lines := lastLines(transcript, endingLines)
	at := sign.last(lines)
	if at < 0 {
		return ""
	}
	end := at + 1
	for end < len(lines) && strings.HasPrefix(lines[end], " ") {
		end++
	}
	// If the profile has no pattern for sent messages, any later text may be a new one.
	later := lines[end:]
	if p.rules.Sent.last(lines[at+1:]) >= 0 || p.rules.Bullet.last(later) >= 0 || p.rules.Sent.re == nil && len(p.trimNoise(later)) > 0 {
		return ""
	}
	return strings.TrimLeftFunc(strings.Join(strings.Fields(strings.Join(lines[at:end], " ")), " "), isDecoration)
}

// MayGoOn reports whether the transcript lacks the line with which this agent ends a turn. The
// agent may then still be working, since a narrow footer can hide its spinner.
func (p *Profile) MayGoOn(transcript []string) bool {
	return p.rules.Finished.re != nil && p.rules.Finished.find(lastLines(transcript, finishedLines)) == ""
}

// AnyRow stands for the cursor's row where that is not known.
const AnyRow = -1

// Recognise returns the agent whose input box holds the cursor's row, or nil. It
// is for an agent whose process is out of sight, as behind ssh.
func (ps Profiles) Recognise(s Screen, cursorRow int) *Profile {
	fits := func(p *Profile) bool {
		lines := p.withoutSides(s.Lines)
		b, found := p.findBox(lines)
		holdsCursor := cursorRow == AnyRow || b.first <= cursorRow && cursorRow < b.end
		return found && b.top < b.first && holdsCursor && (p.rules.Footer.re == nil || p.rules.Footer.last(lines[b.end:]) >= 0)
	}
	// Some agents draw the same box, and only the footer tells them apart.
	return cmp.Or(ps.first(func(p *Profile) bool { return p.rules.Footer.re != nil && fits(p) }), ps.first(fits))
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
