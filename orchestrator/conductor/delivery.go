package conductor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/internal/clock"
	"cuemux/prompts/agents"
)

const (
	// pasteGap is the quiet between a paste and Return. Agents take a Return that
	// comes sooner for part of the paste.
	pasteGap = 200 * time.Millisecond
	// How long a program may take to show a text or a Return that it has read.
	boxLimit    = 10 * time.Second
	echoLimit   = time.Second
	returnLimit = 3 * time.Second
	// readLimit is how long input may lie unread before those limits begin.
	readLimit = 15 * time.Second
)

// delivery is one text on its way into one tab.
type delivery struct {
	*Conductor
	DispatchRequest
	known    *survey
	place    place
	profiles agents.Profiles
	// again is set when the text comes from a fallback file.
	again *Pending

	// before is the look that allowed the text, and now the latest.
	before, now look
	// behindCommand says that the tab's shell was busy at the approach.
	behindCommand bool
	echo          agents.Echo
	// echoed says that the tab has shown the text.
	echoed bool
	tier   Tier
	inBox  inBox
	// doubt says why a delivery that did not fail is not verified.
	doubt string
}

// boxed reports whether the delivery can be followed in an agent's input box.
// A forced "!" turns that box into a shell's.
func (d *delivery) boxed() bool {
	readable := d.before.State == agents.Idle || d.before.State == agents.Working || d.before.State == agents.Draft
	return d.before.profile.HasBox() && readable && (!d.Force || !strings.HasPrefix(d.Text, "!"))
}

// deliver writes the text once. Each tier after that only presses Return.
func (d *delivery) deliver(ctx context.Context) error {
	tiers := []Tier{CRLF, Keystroke}
	if slices.Contains(tiers, d.Escalation) {
		tiers = []Tier{d.Escalation}
	}
	d.tier = tiers[0]
	if err := d.write(ctx); err != nil {
		return err
	}
	mark := d.mark()
	if d.NoSubmit {
		return nil
	}
	for _, d.tier = range tiers {
		if err := d.checkBeforeReturn(); err != nil {
			return err
		}
		taken, err := d.submit(ctx)
		if taken && d.boxed() && d.echoed {
			d.awaitStart(ctx, mark)
		}
		if err != nil || taken {
			return err
		}
	}
	return fmt.Errorf("%s did not take the text on Return", d.place.target)
}

func (d *delivery) write(ctx context.Context) error {
	text, how := d.Text, pastedIfAsked
	if !d.NoSubmit {
		text = strings.TrimRight(text, "\n")
	}
	if d.echo = agents.EchoOf(text); d.boxed() && !d.resumes() {
		d.echo = agents.EchoOf(d.before.Draft + text)
	}
	switch l := d.before; {
	case text == "" || d.resumes():
		d.echoed, d.inBox = l.Draft != "", isInBox
		return nil
	case l.profile != nil:
		text = agents.AsMessage(text, d.Force)
		if d.boxed() {
			how = pasted
		}
	case l.cooked():
		text = inShortLines(text)
	case l.runtime == runtimeShell && slices.Contains([]string{"zsh", "fish"}, l.process.Name):
		how = pasted
	}
	d.inBox = mayBeInBox
	if err := d.place.on.write(ctx, d.place.target, text, how); err != nil {
		return err
	}
	if d.boxed() {
		return d.awaitInBox(ctx)
	}
	return d.awaitEcho(ctx)
}

// inShortLines hands a long line over in pieces. A terminal that edits lines
// itself drops all past 1,024 bytes (macOS) or 4,096; its end-of-file key, after
// some text, passes that text on and adds nothing.
func inShortLines(text string) string {
	const piece = 1000
	var out strings.Builder
	length := 0
	for _, r := range text {
		if length >= piece && r != '\n' {
			out.WriteByte('\x04')
			length = 0
		}
		size, _ := out.WriteRune(r)
		if length += size; r == '\n' {
			length = 0
		}
	}
	return out.String()
}

func (d *delivery) awaitInBox(ctx context.Context) error {
	arrived := func() bool { return d.now.Draft != d.before.Draft && d.now.Draft != "" }
	var draft string
	var since time.Time
	_, err := d.watch(ctx, boxLimit, func() bool {
		if d.now.Draft != draft || d.now.line.Unread {
			draft, since = d.now.Draft, time.Now()
		}
		gap := pasteGap
		if !d.before.profile.Holds(draft, d.echo) { // the rest may be on its way
			gap = returnLimit
		}
		return d.now.State == agents.Blocked || arrived() && time.Since(since) >= gap
	})
	switch {
	case err != nil:
		return err
	case d.before.profile.HoldsMore(d.now.Draft, d.echo) && !d.Force:
		return fmt.Errorf("other words came into the input box of %s with the text, so Return was not pressed", d.place.target)
	case arrived():
		d.echoed, d.inBox = true, isInBox
		return nil
	case d.now.State == agents.Blocked:
		return d.checkBeforeReturn()
	}
	return fmt.Errorf("the text did not appear in the input box of %s, so Return was not pressed", d.place.target)
}

func (d *delivery) awaitEcho(ctx context.Context) error {
	gap := pasteGap
	if d.before.runtime == runtimeShell || d.now.cooked() {
		gap = 0
	}
	picture, since := d.before.picture(), time.Now()
	_, err := d.watch(ctx, echoLimit, func() bool {
		if now := d.now.picture(); now != picture {
			picture, since = now, time.Now()
		}
		d.echoed = picture != d.before.picture() && d.echo.EndsIn(strings.Join(d.now.visible.Lines, ""))
		return d.echoed && time.Since(since) >= gap
	})
	if d.echoed {
		d.inBox = isInBox
	} else if d.NoSubmit {
		d.doubt = "the tab did not show the text"
	}
	return err
}

// mark records the dispatch before Return, so that no wait can miss its answer.
func (d *delivery) mark() agents.Bookmark {
	t := turn{
		At: time.Now(), Mark: agents.Mark(d.before.Transcript),
		Queued: d.boxed() && d.before.State == agents.Working, ToShell: d.before.runtime == runtimeShell,
		Message: d.boxed() && d.echoed && !d.NoSubmit && !strings.HasPrefix(d.Text, "/"),
	}
	if d.echoed { // what was not shown may be a password
		t.Mark.Echo = d.echo
	}
	if d.NoSubmit {
		t.Unsent = checksum(cmp.Or(d.now.Draft, d.now.cursorLine()))
	}
	d.config.Home.SweepTabs()
	err := d.remember(d.place, &t)
	if d.before.departed != "" {
		err = errors.Join(err, d.remember(d.place, &sighting{Released: true}))
	}
	if err != nil {
		d.doubt = "the dispatch could not be recorded, so a wait may return older text: " + err.Error()
	}
	return t.Mark
}

// watch looks at the tab until done, and reports whether that came about. The
// limit runs only once the program has read its input: a Return that it has yet
// to read must not be followed by another.
func (d *delivery) watch(ctx context.Context, limit time.Duration, done func() bool) (bool, error) {
	started := time.Now()
	for read, gap := started, 5*time.Millisecond; ; gap = min(2*gap, 50*time.Millisecond) {
		_ = clock.Sleep(ctx, gap)
		asked := time.Now()
		l, err := d.lookAtOne(ctx, d.profiles, 0, d.place)
		if err != nil {
			return false, err
		}
		if d.now = l; done() {
			return true, nil
		}
		if l.line.Unread && l.line.Raw && asked.Sub(started) < readLimit {
			read = time.Now()
		}
		if asked.Sub(read) > limit || l.gone || l.shown.dead {
			return false, nil
		}
	}
}
