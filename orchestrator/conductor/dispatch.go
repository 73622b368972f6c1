package conductor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"cuemux/orchestrator/internal/clock"
	"cuemux/panes/proc"
	"cuemux/prompts/agents"
)

const (
	longestText = 1 << 20
	// markedHistory is how far above the screen a reply is looked for.
	markedHistory = 5000
	// lockLimit bounds the wait for another dispatch to the same tab.
	lockLimit = 45 * time.Second
)

// Tier is a way to deliver a text.
type Tier string

// The tiers, from the quietest. Auto tries them in turn.
const (
	Auto      Tier = "auto"
	CRLF      Tier = "crlf"
	Keystroke Tier = "keystroke"
	Fallback  Tier = "fallback"
	// Refused is only ever a result: nothing was typed or written.
	Refused Tier = "refused"
)

// DispatchRequest is a text for a tab.
type DispatchRequest struct {
	Address
	Text string
	// NoSubmit leaves the text in the input box.
	NoSubmit bool
	// Escalation is the one tier to use; "" means Auto.
	Escalation Tier
	// Expect is the runtime that the tab must have, if any.
	Expect string
	// Wait is how long to wait for the reply.
	Wait time.Duration
	// Force types into a dialog, after a draft, or into an exited agent's shell.
	Force bool
}

// Dispatched says what became of a text.
type Dispatched struct {
	Dispatched   bool   `json:"dispatched"`
	TierUsed     Tier   `json:"tierUsed"`
	FallbackPath string `json:"fallbackPath,omitempty"`
	Reason       string `json:"reason,omitempty"`
	// Verified says that the tab showed that it took the text.
	Verified bool         `json:"verified"`
	State    agents.State `json:"state,omitempty"`
	// Reply is nil unless the request waited for it.
	Reply    *string `json:"reply,omitempty"`
	TimedOut bool    `json:"timedOut,omitempty"`
}

// Dispatch delivers a text once. Unless it did as asked it returns an error,
// which the result's Reason repeats.
func (c *Conductor) Dispatch(ctx context.Context, request DispatchRequest) (Dispatched, error) {
	d := &delivery{Conductor: c, DispatchRequest: request, known: c.survey()}
	result, err := d.run(ctx)
	if err != nil || !result.Dispatched || request.Wait <= 0 || request.NoSubmit {
		return result, err
	}
	waited, err := c.await(ctx, WaitRequest{Timeout: request.Wait}, d.profiles, d.place)
	if err != nil {
		result.Reason = "the text was delivered, but waiting for the reply failed: " + err.Error()
		return result, ctx.Err()
	}
	result.State, result.Reply, result.TimedOut = waited.Tabs[0].State, &waited.Tabs[0].Contents, waited.TimedOut
	return result, nil
}

// refusal is a reason not to type. Any other error is a failure to.
type refusal struct{ error }

func refuse(format string, args ...any) error {
	return refusal{fmt.Errorf("refused: "+format, args...)}
}

// run sends the text, and keeps it in a file if that fails.
func (d *delivery) run(ctx context.Context) (Dispatched, error) {
	err := d.send(ctx)
	result := Dispatched{Dispatched: err == nil, TierUsed: d.tier, Reason: d.doubt, Verified: err == nil && d.doubt == "", State: d.now.State}
	_, refused := errors.AsType[refusal](err)
	switch {
	case err == nil:
		return result, nil
	case refused, d.Escalation != Fallback && errors.Is(err, errNoSuchTab), d.inBox == notInBox && ctx.Err() != nil:
		result.TierUsed = Refused
	case d.again == nil && (d.Escalation == "" || d.Escalation == Auto || d.Escalation == Fallback):
		path, unsaved := d.keep(err.Error())
		result.TierUsed, result.FallbackPath = Fallback, path
		if unsaved != nil {
			err = fmt.Errorf("%w; the text could not be saved either (%w), so keep your copy", err, unsaved)
		} else if d.Escalation == Fallback {
			result.Reason = err.Error()
			return result, nil
		}
	case d.tier == "":
		result.TierUsed = Refused
	}
	if advice := d.inBox.advice(); advice != "" {
		err = fmt.Errorf("%w; %s", err, advice)
	}
	result.Reason = err.Error()
	return result, err
}

func (d *delivery) send(ctx context.Context) error {
	if err := checkText(d.Text, d.Escalation != Fallback); err != nil {
		return err
	}
	var err error
	if d.place, err = d.known.find(ctx, d.Address); err != nil {
		return err
	}
	if d.Escalation == Fallback {
		return errors.New("the fallback tier was asked for, so nothing was typed")
	}
	if d.profiles, err = d.Conductor.profiles(); err != nil {
		return refusal{err}
	}
	unlock, err := d.lock(ctx, d.place)
	if err != nil {
		return err
	}
	defer unlock()
	if err := d.approach(ctx); err != nil {
		return err
	}
	// A text left half delivered is worse than a cancellation that comes late.
	return d.deliver(context.WithoutCancel(ctx))
}

// lock keeps every other server from typing into the tab.
func (c *Conductor) lock(ctx context.Context, p place) (unlock func(), err error) {
	limited, cancel := context.WithTimeout(ctx, lockLimit)
	defer cancel()
	unlock, err = c.config.Home.Lock(limited, "terminal "+p.tty)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		err = fmt.Errorf("another call has been typing into %s for %s; try again", p.target, lockLimit)
	}
	return unlock, err
}

func checkText(text string, forTyping bool) error {
	if len(text) > longestText {
		return refuse("the text has %d bytes and the limit is 1 MB; put it in a file and dispatch the path", len(text))
	}
	at := strings.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' })
	if at >= 0 && forTyping {
		r, _ := utf8.DecodeRuneInString(text[at:])
		return refuse("the text has the control character %q at byte %d, which would act as a key; remove it, or use tabs_send_keystroke", r, at)
	}
	return nil
}

// approach looks at the tab and refuses it unless the text may go in now.
func (d *delivery) approach(ctx context.Context) error {
	const patience = 3 * time.Second // a redraw hides the box for a moment, and most commands are short
	for started := time.Now(); ; {
		var err error
		if d.now, err = d.lookAtOne(ctx, d.profiles, markedHistory, d.place); err != nil {
			return err
		}
		unsure := d.now.profile.HasBox() && (d.now.State == agents.Unknown || d.now.line.Unread)
		if d.behindCommand = !d.Force && d.now.runsCommand(); !unsure && !d.behindCommand || time.Since(started) > patience {
			break
		}
		if err := clock.Sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
	d.before = d.now
	if err := d.now.errIfGone(); err != nil {
		return err
	}
	if err := d.refuseSelf(ctx, d.known, d.now); err != nil {
		return refusal{err}
	}
	if err := d.refuseState(d.now); err != nil || d.Force {
		return err
	}
	if hidden, err := d.hidesDraft(ctx); err != nil || !hidden {
		return err
	}
	d.now.State, d.now.Draft = agents.Draft, d.now.cursorLine()
	d.before = d.now
	return d.refuseState(d.now)
}

func (d *delivery) refuseState(l look) error {
	expect := strings.ToLower(strings.TrimSpace(d.Expect))
	var last turn
	addedTo := l.profile.HasBox() && l.profile.Exceeds(l.Draft, agents.EchoOf(d.Text))
	ownDraft := d.resumes() && !addedTo || d.recall(l.place, &last) && last.Unsent == checksum(l.Draft)
	switch {
	case l.shown.dead:
		return refuse("the program in %s has exited; read its last words with tabs_peek", l.target)
	case expect != "" && expect != l.runtime:
		return refuse("%s runs %s, not %s; check tabs_list", l.target, l.runtime, expect)
	case l.State == agents.Working && l.profile.HasBox() && l.profile.QueueKey() == "" && !d.NoSubmit:
		return refuse("%s is working and has no queue; call tabs_wait, then dispatch", l.target)
	case d.Force:
	case d.leftCopy() && !d.resumes():
		return refuse("the copy that was left in %s is gone, so somebody may have sent it; give force to send it all the same", l.target)
	case l.departed != "" && expect == "":
		return refuse("%s has exited from %s, whose shell would run the text; to use that shell, give expect=%s", l.departed, l.target, l.runtime)
	case l.Dialog != "":
		return refuse("%s is blocked by a question that Return would answer (%.120q); read it with tabs_peek and answer with tabs_send_keystroke",
			l.target, l.question())
	case d.behindCommand:
		return refuse("%s is running a command, whose next question the text would answer; call tabs_wait, or give force", l.target)
	case d.NoSubmit && d.now.cooked() && strings.Contains(d.Text, "\n"):
		return refuse("%s takes each newline for Return, so submit=false cannot hold several lines", l.target)
	case l.profile.HasBox() && l.line.Unread:
		return refuse("%s has not read its earlier input, so its screen is out of date; call tabs_wait, then dispatch", l.target)
	case l.profile.HasBox() && l.process.State == proc.Stopped:
		return refuse("%s in %s is stopped, so its screen may be out of date; resume it with kill -CONT %d, then dispatch", l.runtime, l.target, l.process.PID)
	case l.Draft != "" && !ownDraft:
		return refuse("%s has a draft (%.80q) that would be sent with the text; wait for its author, or give force", l.target, l.Draft)
	case l.profile.HasBox() && l.State == agents.Unknown:
		return refuse("%s shows no input box that is ready, so %s is starting or a dialog is open; look with tabs_peek. "+
			"If its screen has changed for good, mend its profile in ~/.config/cuemux/agents.toml", l.target, l.profile.Name)
	}
	return nil
}
