package conductor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
)

// shortestReservationWait is the least that a dispatch waits for another call's command.
const shortestReservationWait = 10 * time.Second

// Dispatch delivers a text once. Unless it did as asked it returns an error,
// which the result's Reason repeats.
func (c *Conductor) Dispatch(ctx context.Context, call api.Call, request api.Dispatch) (api.Dispatched, error) {
	d := &delivery{Conductor: c, call: call, Dispatch: request, listing: c.terminals.Listing()}
	defer d.releaseReservation()
	result, err := d.run(ctx)
	if err != nil || !result.Dispatched || request.Wait <= 0 || request.NoSubmit {
		result.Question = d.showQuestion()
		result.Followed = d.followed && err == nil && result.Question == nil
		return result, err
	}
	waited, err := d.awaitReply(ctx)
	if err != nil {
		result.Reason = "the text was delivered, but waiting for the reply failed: " + advice.Text(ctx, err)
		return result, ctx.Err()
	}
	tab := waited.Tabs[0]
	result.State, result.Reply, result.TimedOut, result.Details = tab.State, &tab.Contents, waited.TimedOut, tab.Details
	result.Followed = d.followed && waited.TimedOut
	return result, nil
}

func (d *delivery) releaseReservation() {
	if d.release != nil {
		d.release()
	}
}

// run sends the text, and keeps it in a file if that fails.
func (d *delivery) run(ctx context.Context) (api.Dispatched, error) {
	err := d.send(ctx)
	result := api.Dispatched{Dispatched: err == nil, TierUsed: d.tier, Reason: d.doubt, Verified: err == nil && d.doubt == "", State: d.now.State}
	if d.recorded {
		result.Turn, result.Queued = d.turn.ID, d.turn.Queued && err == nil && !d.NoSubmit
	}
	if ran := d.ran; ran != nil {
		result.Unsent, result.Reason = clip(ran.Unsent, outputLimit/3), strings.Trim(d.doubt+"; "+ran.Warning, "; ")
	}
	result.Label = d.labelOf(d.tab)
	if w, isLost := lostIn(err); isLost {
		result.Label, result.State = w.Label, api.Lost
	}
	_, refused := errors.AsType[refusal](err)
	noSuchTab := errors.Is(err, terminal.ErrNotFound) && d.Escalation != api.Fallback
	cancelledInTime := d.inBox == notInBox && ctx.Err() != nil
	mayKeep := d.again == nil && (d.Escalation == "" || d.Escalation == api.Auto || d.Escalation == api.Fallback)
	switch {
	case err == nil:
		return result, nil
	case refused, noSuchTab, cancelledInTime:
		result.TierUsed = api.Refused
	case mayKeep:
		path, unsaved := d.keep(err.Error())
		result.TierUsed, result.FallbackPath = api.Fallback, path
		if unsaved != nil {
			err = fmt.Errorf("%w; the text could not be saved either (%w), so keep your copy", err, unsaved)
		} else if d.Escalation == api.Fallback {
			result.Reason = advice.Text(ctx, err)
			return result, nil
		}
	case d.tier == "":
		result.TierUsed = api.Refused
	}
	err = d.inBox.explain(err)
	result.Reason = advice.Text(ctx, err)
	return result, err
}

func (d *delivery) send(ctx context.Context) error {
	if err := CheckText(d.Text, d.Escalation != api.Fallback); err != nil {
		return err
	}
	var err error
	if d.tab, err = d.listing.Find(ctx, d.Address); err != nil {
		return err
	}
	if d.Escalation == api.Fallback {
		return errors.New("the fallback tier was asked for, so nothing was typed")
	}
	if d.profiles, err = d.Profiles(); err != nil {
		return refusal{err}
	}
	if d.now, err = d.observe(ctx, d.profiles, 0, d.tab); err != nil {
		return err
	}
	// An agent queues its messages. Any other program gets one command at a time,
	// until its answer is in, unless force answers that command's question.
	if d.now.profile == nil && !d.Force {
		if d.release, err = d.tab.Reserve(ctx, d.config.LimitWait(max(d.Dispatch.Wait, shortestReservationWait))); err != nil {
			return advice.Errorf("%w", refusal{fmt.Errorf("refused: %w", err)}).Next("call %s, then dispatch", advice.WaitTabs)
		}
	}
	if err := d.takeKeyboard(ctx, guard.Typing{Text: d.Text, Enter: !d.NoSubmit}); err != nil {
		return err
	}
	defer d.keyboard.Unlock()
	defer func() { d.line.Close() }()
	if err := d.checkReady(ctx); err != nil {
		return err
	}
	defer d.settleQuestion(d.before)
	if d.isCommand() {
		return d.command(ctx)
	}
	defer d.holdEvents(d.tab)()
	// A text left half delivered is worse than a cancellation that comes late.
	if err = d.deliver(context.WithoutCancel(ctx)); d.recorded && d.turn.ToAgent && !d.NoSubmit {
		d.followed = d.follow(d.tab, false)
	}
	return err
}
