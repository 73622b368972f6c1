package conductor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuemux/panes/probe"
	"cuemux/panes/proc"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// look is a tab at one moment.
type look struct {
	place
	program
	agents.View
	// shown is the backend's screen, and visible its last rows.
	shown   screen
	visible agents.Screen
	// tree is the tab's processes, the first one first.
	tree []proc.Process
	// line is the terminal's state, if lineKnown.
	line      probe.Line
	lineKnown bool
	// departed is the agent that ran here before the shell came back.
	departed string
	// gone means that the tab has closed.
	gone bool
}

// lookAt looks at tabs, with one read for each backend. With history, a look's
// Transcript reaches that many lines above the screen.
func (c *Conductor) lookAt(ctx context.Context, profiles agents.Profiles, history int, places ...place) ([]look, error) {
	screens := map[string]screen{}
	for _, b := range c.backends {
		var targets []string
		for _, p := range places {
			if p.on.name() == b.name() && p.screen == nil {
				targets = append(targets, p.target)
			}
		}
		if len(targets) == 0 {
			continue
		}
		read, err := b.read(ctx, history, targets...)
		if err != nil {
			return nil, err
		}
		maps.Copy(screens, read)
	}
	table := processesFor(len(places))
	looks := make([]look, len(places))
	for i, p := range places {
		s, there := screens[p.target]
		if p.screen != nil {
			s, there = *p.screen, true
		}
		l := &looks[i]
		l.place, l.shown, l.gone = p, s, !there
		if there && !s.dead {
			l.tree = table.in(p.tab)
			l.line, l.lineKnown = probe.LineAt(p.tty)
		}
		l.program = identify(l.tree, profiles)
		l.read(profiles)
		c.noteDeparture(l, profiles)
	}
	return looks, nil
}

// lookAtOne takes a new look, whatever screen the listing brought.
func (c *Conductor) lookAtOne(ctx context.Context, profiles agents.Profiles, history int, p place) (look, error) {
	p.screen = nil
	looks, err := c.lookAt(ctx, profiles, history, p)
	if err != nil {
		return look{}, err
	}
	return looks[0], nil
}

func (l look) errIfGone() error {
	if l.gone {
		return fmt.Errorf("%s: %w; call tabs_list to see what is there", l.target, errGone)
	}
	return nil
}

// cooked reports whether the terminal edits lines itself. No program can then
// swallow a Return.
func (l look) cooked() bool { return l.lineKnown && !l.line.Raw }

// activity asks the kernel whether anything in the tab takes input now.
func (l look) activity() prompts.Activity {
	if len(l.tree) == 0 {
		return prompts.Untold
	}
	return probe.ActivityAt(l.tty, l.tree[0].PID)
}

// read finds the state.
func (l *look) read(profiles agents.Profiles) {
	l.visible = agents.NewScreen(cmp.Or(l.shown.rows, l.shown.text), l.shown.title)
	whole := l.visible
	hasHistory := l.shown.rows != "" && l.shown.text != l.shown.rows
	if hasHistory {
		whole = agents.NewScreen(l.shown.text, l.shown.title)
	}
	l.View = agents.View{State: agents.Unknown, Transcript: whole.Lines}
	// An agent edits its own line. Before it starts to, and after, a box on the
	// screen is a leftover.
	editing := !l.cooked()
	if l.profile == nil && l.runtime != runtimeShell && editing {
		l.profile = l.recognise(profiles)
	}
	switch {
	case l.gone, l.shown.dead:
		l.State = agents.Exited
	case l.profile.HasBox():
		l.View = l.profile.Read(l.visible)
		if hasHistory {
			l.Transcript = l.profile.Read(whole).Transcript
		}
		if !editing && l.State != agents.Blocked {
			l.State = agents.Unknown
		}
	default:
		l.readPlain(profiles)
	}
}

// recognise finds an agent by its screen alone.
func (l *look) recognise(profiles agents.Profiles) *agents.Profile {
	switch {
	case l.shown.cursor != nil:
		return profiles.Recognise(l.visible, l.shown.cursor.row)
	case l.runtime == runtimeSSH:
		return profiles.Recognise(l.visible, agents.AnyRow)
	}
	return nil
}

// readPlain finds the state of a shell, or of a program without a profile.
func (l *look) readPlain(profiles agents.Profiles) {
	line := l.cursorLine()
	atShell := l.runtime == runtimeShell
	asking := prompts.Evidence{
		Raw: l.line.Raw, NoEcho: l.line.NoEcho && (!atShell || !l.line.Raw),
		Program: l.process.Name, Display: prompts.Display{Line: line},
	}
	if strings.TrimSpace(line) != "" && !agents.EndsInPrompt(line) {
		// A shell's read builtin takes a line without the shell's own editor.
		reads := atShell && l.cooked() && strings.ContainsAny(line[max(0, len(line)-2):], ":?")
		if kind := asking.Kind(); reads || kind == prompts.Password || kind == prompts.Confirm {
			l.Dialog = strings.TrimSpace(line)
		}
	}
	if l.Dialog == "" && !atShell {
		l.Dialog = profiles.Dialog(l.visible)
	}
	switch {
	case l.Dialog != "":
		l.State = agents.Blocked
	case !atShell:
		if l.line.Raw && l.shown.cursor != nil {
			l.Draft = agents.REPLDraft(line)
		}
	case strings.TrimSpace(line) == "": // no prompt yet
		l.State = agents.Working
	default:
		l.State = agents.Idle
		l.Draft = agents.ShellDraft(line, l.shown.cursor != nil)
		if at := l.shown.cursor; at != nil && l.Draft == "" {
			l.Draft = l.visible.AtCursor(at.column, at.row)
		}
	}
	if l.Draft != "" {
		l.State = agents.Draft
	}
}

// cursorLine returns the cursor's line up to the cursor, else the last line.
func (l *look) cursorLine() string {
	if at := l.shown.cursor; at != nil {
		return l.visible.Line(at.column, at.row)
	}
	if lines := l.visible.Lines; len(lines) > 0 {
		return lines[len(lines)-1]
	}
	return ""
}

// question returns the line that best says what a dialog asks.
func (l look) question() string {
	for _, line := range slices.Backward(tail(l.visible.Lines, 25)) {
		if line = strings.Trim(line, " │"); l.profile.HasBox() && strings.HasSuffix(line, "?") {
			return line
		}
	}
	return strings.Trim(l.Dialog, " │·")
}

// lastWords returns the end of the tab's text, without runs of blank lines.
func (l look) lastWords() string {
	lines := slices.CompactFunc(agents.NewScreen(l.shown.text, "").Lines, func(a, b string) bool { return a+b == "" })
	return strings.TrimLeft(strings.Join(tail(lines, 40), "\n"), "\n")
}

// picture is equal for two looks only if nothing that shows has changed.
func (l look) picture() string {
	return fmt.Sprint(l.shown.cursor, l.visible.Lines)
}

// noteDeparture remembers that an agent runs in the tab, and calls the tab
// exited once a shell has taken its place: a task typed there would be run.
func (c *Conductor) noteDeparture(l *look, profiles agents.Profiles) {
	if l.State == agents.Exited || l.profile == nil && l.runtime == runtimeUnknown && l.process.PID != 0 {
		return
	}
	var last sighting
	c.recall(l.place, &last)
	if l.profile != nil {
		if now := (sighting{Agent: l.profile.Name, Remote: l.runtime == runtimeSSH}); now != last {
			_ = c.remember(l.place, &now) // a look must work on a full disk too
		}
		return
	}
	if l.runtime == runtimeSSH && (!last.Remote || l.State == agents.Blocked) {
		return
	}
	if l.departed = last.Agent; l.departed == "" && !last.Released {
		if parted := profiles.Departed(l.visible); parted != nil {
			l.departed = parted.Name
		}
	}
	if l.departed != "" {
		l.State = agents.Exited
	}
}
