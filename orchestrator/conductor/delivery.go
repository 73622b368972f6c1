package conductor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/repl"
	"cuemux/prompts/agents"
)

const (
	// pasteGap is the pause between a paste and Return. Agents take a Return that
	// comes sooner for part of the paste.
	pasteGap = 200 * time.Millisecond
	// returnLimit is how long a program may take to respond to a Return that it has read.
	returnLimit = 3 * time.Second
	// readLimit is how long input may lie unread before the time for a response starts to run.
	readLimit = 15 * time.Second
)

// delivery is one text on its way into one tab.
type delivery struct {
	*Conductor
	api.Dispatch
	call    api.Call
	listing *terminal.Listing
	tab     terminal.Terminal
	// keyboard is set once the rules have allowed the text.
	keyboard *terminal.Keyboard
	profiles agents.Profiles
	// again is set when the text comes from a fallback file.
	again *Pending

	// before is the observation that allowed the text, and now the latest.
	before, now observation
	// line is nil where no shell or REPL can be prompting, and ran is set once it has run the text.
	line *repl.Line
	ran  *repl.Result
	// stillInFlux says that the tab did not become ready while the dispatch waited.
	stillInFlux bool
	echo        agents.Echo
	// echoed says that the tab has shown the text.
	echoed bool
	// wasOneKey says that a question has taken the first key for its whole answer.
	wasOneKey bool
	// turns are the tab's earlier ones, and recorded says that turn has joined them.
	turns    []turn
	turn     turn
	recorded bool
	// followed says that the turn is polled between calls.
	followed bool
	// putBack is the observation that showed an interrupted turn's text back in the
	// input box, which this dispatch has cleared.
	putBack *observation
	// release ends the reservation of a tab that runs no agent.
	release func()
	tier    api.Tier
	inBox   inBox
	// doubt says why a delivery that did not fail is not verified.
	doubt string
}

// typist types into one kind of program, and confirms each step on the screen.
type typist interface {
	// enter writes the text and waits until it shows.
	enter(ctx context.Context, text string) error
	// checkBeforeReturn returns why Return is unsafe in the latest observation, or nil.
	checkBeforeReturn() error
	// submitKey returns the bytes that submit the text.
	submitKey() string
	// awaitTaken reports whether the key that was pressed at ready submitted the text.
	awaitTaken(ctx context.Context, ready observation) (bool, error)
}

// deliver writes the text once. Each tier after that only presses Return.
func (d *delivery) deliver(ctx context.Context) error {
	tiers := []api.Tier{api.CRLF, api.Keystroke}
	if slices.Contains(tiers, d.Escalation) {
		tiers = []api.Tier{d.Escalation}
	}
	d.tier = tiers[0]
	typist, text := d.before.kind().typist(d), d.Text
	if !d.NoSubmit {
		text = strings.TrimRight(text, "\n")
	}
	_, inAgentsBox := typist.(boxTypist)
	d.beginTurn(text, inAgentsBox)
	switch {
	case text == "":
		d.echo, d.echoed, d.inBox = agents.EchoOf(d.before.Draft), d.before.Draft != "", isInBox
	case d.resumes():
		d.echo, d.echoed, d.inBox = agents.EchoOf(text), d.before.Draft != "", isInBox
	default:
		d.inBox = mayBeInBox
		if err := typist.enter(ctx, text); err != nil {
			return err
		}
	}
	if d.recordTurn(ctx, inAgentsBox); d.NoSubmit || d.wasOneKey {
		return nil
	}
	for _, d.tier = range tiers {
		if taken, err := d.submit(ctx, typist); err != nil || taken {
			return err
		}
	}
	return fmt.Errorf("%s did not take the text on Return", d.tab.Ref())
}

// submit presses Return by the current tier, and reports whether the text has gone in.
func (d *delivery) submit(ctx context.Context, typist typist) (taken bool, err error) {
	if err := typist.checkBeforeReturn(); err != nil {
		return false, err
	}
	ready := d.now
	switch key := typist.submitKey(); {
	case key != "\r":
		err = d.keyboard.Write(ctx, key, terminal.Typed)
	case d.tier == api.Keystroke:
		err = d.keyboard.StrikeReturn(ctx, func() (err error) {
			if d.now, err = d.observe(ctx, d.profiles, 0, d.tab); err != nil {
				return err
			}
			return typist.checkBeforeReturn()
		})
	default:
		err = d.keyboard.Press(ctx, "return")
	}
	if err != nil {
		return false, err
	}
	was := d.inBox
	d.inBox = mayBeInBox
	if taken, err = typist.awaitTaken(ctx, ready); err == nil && !taken {
		d.inBox = was
	}
	if taken && ready.State == agents.Working && d.now.State == agents.Blocked && !d.showsEcho() {
		d.doubt = advice.Note(ctx, "a question appeared just as the text was sent", "read the tab with %s", advice.Peek)
	}
	return taken, err
}

func (d *delivery) showsEcho() bool { return d.echo.EndsIn(strings.Join(d.now.visible.Lines, "")) }

func (d *delivery) checkSameProgram() error {
	agentLeft := d.before.profile != nil && d.now.process.PID != d.before.process.PID
	if d.now.snapshot.Ended || agentLeft {
		d.inBox = mayBeInBox
		return fmt.Errorf("the program in %s ended before Return was pressed", d.tab.Ref())
	}
	return nil
}

func (d *delivery) errQuestionAppeared() error {
	d.inBox = mayBeInBox
	return fmt.Errorf("a question appeared in %s, so Return was not pressed", d.tab.Ref())
}

// await observes the tab until done, and reports whether that came about. The
// limit runs only once the program has read its input: a Return that it has yet
// to read must not be followed by another.
func (d *delivery) await(ctx context.Context, limit time.Duration, done func() bool) (bool, error) {
	started := time.Now()
	for lastUnread, pause := started, 5*time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		_ = clock.Sleep(ctx, pause)
		asked := time.Now()
		o, err := d.observe(ctx, d.profiles, 0, d.tab)
		if err != nil {
			return false, err
		}
		if d.now = o; done() {
			return true, nil
		}
		if o.modes.Unread && o.modes.Raw && asked.Sub(started) < readLimit {
			lastUnread = time.Now()
		}
		if asked.Sub(lastUnread) > limit || o.snapshot.Ended {
			return false, nil
		}
	}
}
