package conductor

import (
	"context"
	"fmt"
	"strings"

	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// checkBeforeReturn judges the look that was taken just now.
func (d *delivery) checkBeforeReturn() error {
	l := d.now
	// What a shell or an unknown program echoes of the text may read like a question.
	ownWords := !d.boxed() && l.Dialog != "" && (strings.Contains(d.Text, l.Dialog) || d.echoed && endsWithLineOf(l.Dialog, d.Text))
	forced := d.Force && d.before.Dialog != "" && (d.tier == CRLF || d.Escalation == Keystroke) // for one Return only
	switch {
	case l.gone || l.shown.dead || d.before.profile != nil && l.process.PID != d.before.process.PID:
		d.inBox = mayBeInBox
		return fmt.Errorf("the program in %s ended before Return was pressed", l.target)
	case l.Dialog != "" && !ownWords && !forced:
		d.inBox = mayBeInBox
		return fmt.Errorf("a question appeared in %s, so Return was not pressed", l.target)
	case !d.boxed():
	case l.State == agents.Unknown:
		return fmt.Errorf("the input box of %s went out of sight, so Return was not pressed", l.target)
	case l.State == agents.Working && l.profile.QueueKey() == "":
		return fmt.Errorf("%s began to work and has no queue, so Return was not pressed", l.target)
	}
	return nil
}

// endsWithLineOf is stricter than an echo: a "y" is in every "[y/N]".
func endsWithLineOf(line, text string) bool {
	text = strings.TrimSpace(text)
	last := strings.Fields(text[strings.LastIndexByte(text, '\n')+1:])
	return strings.HasSuffix(strings.Join(strings.Fields(line), " "), strings.Join(last, " "))
}

// submit presses Return by the current tier, and reports whether the text has gone in.
func (d *delivery) submit(ctx context.Context) (taken bool, err error) {
	ready, key := d.now, "\r"
	if d.boxed() && ready.State == agents.Working {
		key = ready.profile.QueueKey()
	}
	if d.tier == Keystroke && key == "\r" {
		err = d.place.on.strikeReturn(ctx, d.place.target, func() (err error) {
			if d.now, err = d.lookAtOne(ctx, d.profiles, 0, d.place); err != nil {
				return err
			}
			return d.checkBeforeReturn()
		})
	} else {
		err = d.place.on.write(ctx, d.place.target, key, typed)
	}
	if err != nil {
		return false, err
	}
	was := d.inBox
	d.inBox = mayBeInBox
	if d.boxed() && d.echoed {
		taken, err = d.watch(ctx, returnLimit, d.leftBox)
	} else {
		taken, err = d.awaitChange(ctx, ready)
	}
	if err == nil && !taken {
		d.inBox = was
	}
	if taken && ready.State == agents.Working && d.now.State == agents.Blocked && !d.echo.EndsIn(strings.Join(d.now.visible.Lines, "")) {
		d.doubt = "a question appeared just as the text was sent; look with tabs_peek"
	}
	return taken, err
}

// awaitStart holds the tab until the turn shows. An agent looks idle for a moment
// after it has taken a text, and the next dispatch's Return could cut that turn short.
func (d *delivery) awaitStart(ctx context.Context, mark agents.Bookmark) {
	started := func() bool {
		if d.now.State != agents.Idle || !d.now.profile.HasBox() {
			return true
		}
		answer := d.now.profile.Answer(d.now.Transcript, mark)
		return answer.Fresh && answer.Text != ""
	}
	if !started() {
		_, _ = d.watch(ctx, speechless, started)
	}
}

// leftBox reports whether the agent has taken the text out of its input box. A
// box that is missing may only be half drawn, unless a dialog explains it.
func (d *delivery) leftBox() bool {
	return d.now.Draft == "" && d.now.State != agents.Unknown || d.now.process.PID != d.before.process.PID
}

// awaitChange verifies by echo: the text showed, and then Return changed something.
func (d *delivery) awaitChange(ctx context.Context, ready look) (taken bool, err error) {
	cooked := d.now.cooked()
	changed, err := d.watch(ctx, returnLimit, func() bool {
		return d.now.picture() != ready.picture() || d.now.gone || cooked && d.echoed && !d.now.line.Unread
	})
	switch {
	case err != nil:
		return false, err
	case cooked && d.now.line.Unread:
		d.doubt = "the program is not reading; the text waits in its terminal"
	case !changed && !d.echoed:
		d.doubt = "the tab showed neither the text nor a response"
	case !changed && !cooked && d.now.activity() == prompts.Busy: // another Return would answer what it asks next
		d.doubt = "the program has read Return and is busy, but has shown nothing yet"
	case !changed:
		return cooked, nil
	}
	return true, nil
}
