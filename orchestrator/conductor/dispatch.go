package conductor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cuemux/orchestrator"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/agents"
)

// shortestHoldWait is the least that a dispatch waits for another call's command.
const shortestHoldWait = 10 * time.Second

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
	// NoWake keeps the answer from waking the caller.
	NoWake bool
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
	// Queued says that the agent will take the text after its present turn.
	Queued bool `json:"queued,omitempty"`
	// Followed says that an event will be published when the answer is in.
	Followed bool `json:"-"`
	Details
}

// Dispatch delivers a text once. Unless it did as asked it returns an error,
// which the result's Reason repeats.
func (c *Conductor) Dispatch(ctx context.Context, request DispatchRequest) (Dispatched, error) {
	d := &delivery{Conductor: c, DispatchRequest: request, listing: c.terminals.Listing()}
	defer d.releaseHold()
	result, err := d.run(ctx)
	if err != nil || !result.Dispatched || request.Wait <= 0 || request.NoSubmit {
		result.Question = d.showQuestion()
		result.Followed = d.followed && err == nil && result.Question == nil
		return result, err
	}
	waited, err := c.await(ctx, WaitRequest{Turn: result.Turn, Timeout: request.Wait}, d.profiles, d.tab)
	if err != nil {
		result.Reason = "the text was delivered, but waiting for the reply failed: " + advice.Text(ctx, err)
		return result, ctx.Err()
	}
	tab := waited.Tabs[0]
	result.State, result.Reply, result.TimedOut, result.Details = tab.State, &tab.Contents, waited.TimedOut, tab.Details
	result.Followed = d.followed && waited.TimedOut
	return result, nil
}

func (d *delivery) releaseHold() {
	if d.release != nil {
		d.release()
	}
}

// run sends the text, and keeps it in a file if that fails.
func (d *delivery) run(ctx context.Context) (Dispatched, error) {
	err := d.send(ctx)
	result := Dispatched{Dispatched: err == nil, TierUsed: d.tier, Reason: d.doubt, Verified: err == nil && d.doubt == "", State: d.now.State}
	if d.recorded {
		result.Turn, result.Queued = d.turn.ID, d.turn.Queued && err == nil && !d.NoSubmit
	}
	_, refused := errors.AsType[refusal](err)
	noSuchTab := errors.Is(err, terminal.ErrNotFound) && d.Escalation != Fallback
	cancelledInTime := d.inBox == notInBox && ctx.Err() != nil
	mayKeep := d.again == nil && (d.Escalation == "" || d.Escalation == Auto || d.Escalation == Fallback)
	switch {
	case err == nil:
		return result, nil
	case refused, noSuchTab, cancelledInTime:
		result.TierUsed = Refused
	case mayKeep:
		path, unsaved := d.keep(err.Error())
		result.TierUsed, result.FallbackPath = Fallback, path
		if unsaved != nil {
			err = fmt.Errorf("%w; the text could not be saved either (%w), so keep your copy", err, unsaved)
		} else if d.Escalation == Fallback {
			result.Reason = advice.Text(ctx, err)
			return result, nil
		}
	case d.tier == "":
		result.TierUsed = Refused
	}
	err = d.inBox.explain(err)
	result.Reason = advice.Text(ctx, err)
	return result, err
}

func (d *delivery) send(ctx context.Context) error {
	if err := checkText(d.Text, d.Escalation != Fallback); err != nil {
		return err
	}
	var err error
	if d.tab, err = d.listing.Find(ctx, d.ofTerminal()); err != nil {
		return err
	}
	if d.Escalation == Fallback {
		return errors.New("the fallback tier was asked for, so nothing was typed")
	}
	if d.profiles, err = d.Conductor.profiles(); err != nil {
		return refusal{err}
	}
	if err := d.permit(ctx, orchestrator.Typing{Text: d.Text, Enter: !d.NoSubmit}); err != nil {
		return err
	}
	// An agent queues its messages. Any other program gets one command at a time,
	// until its answer is in, unless force answers that command's question.
	if d.now.profile == nil && !d.Force {
		if d.release, err = d.tab.Hold(ctx, d.limitWait(max(d.DispatchRequest.Wait, shortestHoldWait))); err != nil {
			return advice.Errorf("%w", refusal{fmt.Errorf("refused: %w", err)}).Next("call %s, then dispatch", advice.WaitTabs)
		}
	}
	unlock, err := d.tab.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := d.checkReady(ctx); err != nil {
		return err
	}
	defer d.holdEvents(d.tab)()
	// A text left half delivered is worse than a cancellation that comes late.
	if err = d.deliver(context.WithoutCancel(ctx)); d.recorded && d.turn.ToAgent && !d.NoSubmit {
		d.followed = d.follow(d.tab, false)
	}
	return err
}
