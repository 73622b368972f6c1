package hosts

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"cuemux/orchestrator"
)

// Host is the near side's view of one machine, across any number of links.
type Host struct {
	Name string
	set  *Set
	// client names this process to the far side, which files its journal under it.
	client   string
	lastKey  atomic.Uint64
	follower *follower
	// settling and signingIn are locks for which waiting can be cancelled.
	settling, signingIn chan struct{}

	mu       sync.Mutex // guards all below
	settings orchestrator.HostSettings
	attempt  *attempt
	// received lists the replies that the far side has yet to be told have arrived.
	received []uint64
	// lost holds the calls that were sent and whose replies no caller got.
	lost []*sentCall
	// notes tell of lost calls, and go out with the next reply.
	notes []string
}

// sentCall is a call with what is needed to ask about it again.
type sentCall struct {
	Call
	key uint64
	// journal is that of the far side to which it was first sent, or "".
	journal string
	// cancelled means that its caller gave up, and was not told of a dropped link.
	cancelled bool
}

// UnknownError means that a call may or may not have reached the host, which
// cannot be asked now.
type UnknownError struct {
	// Task is the id of the task that the call may have started, or "".
	Task  string
	Cause error
}

func (e *UnknownError) Error() string { return e.Cause.Error() }

// InterruptedError means that a call was cancelled on the host, or may have been
// carried out by a process there that has died. It was not repeated.
type InterruptedError struct {
	// Task is the id of the task that the call has started, or may have.
	Task        string
	TaskStarted bool
}

func (*InterruptedError) Error() string {
	return "the link dropped while the host was carrying out this call"
}

// Call carries out a call on the host, in one round trip. If the link drops, it
// reconnects and fetches the outcome. The notes of the result hold even beside
// an error.
func (h *Host) Call(ctx context.Context, call Call) (Result, error) {
	h.follower.threads.Add(call.Thread, struct{}{})
	sent, repeated := h.claim(call)
	answer, err := h.deliver(ctx, sent)
	if err != nil {
		return Result{}, h.lose(ctx, sent, err)
	}
	h.follower.drop(answer.Done...)
	h.follow(subject{Thread: call.Thread}, answer.Open...)
	h.mu.Lock()
	result := answer.Result
	result.Notes, h.notes = append(h.notes, result.Notes...), nil
	h.received = append(h.received, sent.key)
	h.mu.Unlock()
	if repeated && answer.Replayed {
		result.Notes = append(result.Notes, "this is the outcome of the same call from before the link dropped; it was not carried out again")
	}
	if answer.Outcome != finished {
		return result, &InterruptedError{Task: sent.NewTask, TaskStarted: answer.TaskStarted}
	}
	return result, nil
}

// deliver sends a call, and again under the same key if the link drops.
func (h *Host) deliver(ctx context.Context, sent *sentCall) (answer response, err error) {
	const tries = 3
	for range tries {
		var l *link
		if l, err = h.connectOrSignIn(ctx); err != nil {
			return answer, err
		}
		if err = h.settle(ctx, l); err == nil {
			r := request{Op: opCall, Key: sent.key, Journal: sent.journal, Call: &sent.Call, Received: h.takeReceived()}
			if sent.journal == "" {
				sent.journal = l.Journal
			}
			if answer, err = l.roundTrip(ctx, r, nil); errors.Is(err, errDropped) {
				h.addReceived(r.Received...)
			}
		}
		if !errors.Is(err, errDropped) {
			return answer, err
		}
	}
	return answer, fmt.Errorf("host %s: %w", h.Name, err)
}

// KeepNotes puts back notes that no reply has carried, for the next one.
func (h *Host) KeepNotes(notes []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.notes = append(h.notes, notes...)
}

func (h *Host) addReceived(keys ...uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.received = append(h.received, keys...)
}

func (h *Host) takeReceived() (keys []uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	keys, h.received = h.received, nil
	return keys
}
