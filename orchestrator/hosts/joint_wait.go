package hosts

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cuemux/orchestrator/api"
)

const (
	// stragglerTime is how long a host has to report once the wait is over.
	stragglerTime = 3 * time.Second
	// retryPause separates the tries at a host that cannot be reached during a wait.
	retryPause = 2 * time.Second
)

// jointWait is one wait over several machines. Each waits for its own share. When
// the wait is over, those still waiting are interrupted and asked for their state.
type jointWait struct {
	set  *Set
	call api.Call
	all  bool
	// over is closed when the wait is.
	over chan struct{}
	// updates gets each share's outcome, and its first failure if it keeps trying.
	updates chan shareOutcome
}

// shareOutcome is what came of one machine's share.
type shareOutcome struct {
	share
	api.Result
	// failure is the machine's own answer, and silence means that it gave none.
	failure, silence error
	retrying         bool
}

// endsWait reports whether the other machines need wait no longer.
func (o shareOutcome) endsWait(all bool) bool {
	replies, _ := o.Value.(api.Replies)
	return o.silence == nil && (o.failure != nil || !all && !replies.Stale)
}

// waitOnAll returns the outcomes in the order in which they came.
func (s *Set) waitOnAll(ctx context.Context, call api.Call, shares []share, all bool) (outcomes []shareOutcome, err error) {
	w := &jointWait{set: s, call: call, all: all, over: make(chan struct{}), updates: make(chan shareOutcome, 2*len(shares))}
	for _, own := range shares {
		go w.run(ctx, own)
	}
	heard, isOver := map[string]bool{}, false
	for len(outcomes) < len(shares) {
		update := <-w.updates
		if heard[update.host] = true; !update.retrying {
			outcomes = append(outcomes, update)
		}
		if !isOver && (update.endsWait(all) || len(heard) == len(shares)) {
			isOver = true
			close(w.over)
		}
	}
	if ctx.Err() != nil {
		s.undelivered.keep(call.Name, outcomes)
	}
	return outcomes, ctx.Err()
}

// run waits on one machine. A host that cannot be reached is tried again for as
// long as another machine keeps the wait open.
func (w *jointWait) run(ctx context.Context, own share) {
	if own.host == "" {
		w.updates <- w.runHere(ctx, own)
		return
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go w.abandonStraggler(ctx, own.host, cancel)
	outcome := w.runThere(ctx, own)
	if outcome.silence != nil && !w.all {
		w.updates <- shareOutcome{share: own, silence: outcome.silence, retrying: true}
		for outcome.silence != nil && w.pause(ctx) {
			outcome = w.runThere(ctx, own)
		}
	}
	if errors.Is(outcome.silence, context.Canceled) {
		outcome.silence = context.Cause(ctx)
	}
	w.updates <- outcome
}

// pause reports whether the wait is still open after retryPause.
func (w *jointWait) pause(ctx context.Context) bool {
	select {
	case <-time.After(retryPause):
		return true
	case <-w.over:
	case <-ctx.Done():
	}
	return false
}

func (w *jointWait) abandonStraggler(ctx context.Context, name string, cancel context.CancelCauseFunc) {
	select {
	case <-w.over:
	case <-ctx.Done():
		return
	}
	if host, err := w.set.Get(name); err == nil && host.State() != Down {
		select {
		case <-time.After(stragglerTime):
		case <-ctx.Done():
		}
	}
	cancel(fmt.Errorf("host %s has not answered", name))
}

func (w *jointWait) runThere(ctx context.Context, own share) shareOutcome {
	host, err := w.set.Get(own.host)
	if err != nil {
		return shareOutcome{share: own, silence: err}
	}
	result, err := host.carryOut(ctx, w.call, own.request, w.over)
	if _, interrupted := errors.AsType[*interruptedError](err); interrupted {
		notes := result.Notes
		result, err = host.carryOut(ctx, w.call, own.instant, nil)
		result.Notes = append(notes, result.Notes...)
	}
	// As for a request to one host, in Host.Do and Set.on.
	if !w.call.Caller.OverMCP {
		result, err = host.forTerminal(own.request, result, err)
	}
	result, err = w.set.local.Masked(ctx, w.call, own.request, result, err)
	if _, answered := errors.AsType[farError](err); answered {
		return shareOutcome{share: own, Result: result, failure: err}
	}
	return shareOutcome{share: own, Result: result, silence: err}
}

func (w *jointWait) runHere(ctx context.Context, own share) shareOutcome {
	waiting, interrupt := context.WithCancel(ctx)
	defer interrupt()
	go func() {
		select {
		case <-w.over:
			interrupt()
		case <-waiting.Done():
		}
	}()
	result, err := w.set.local.Do(waiting, w.call, own.request)
	if err != nil && waiting.Err() != nil {
		result, err = w.set.local.Do(ctx, w.call, own.instant)
	}
	return shareOutcome{share: own, Result: result, failure: err}
}
