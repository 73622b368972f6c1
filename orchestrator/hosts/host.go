package hosts

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"cuemux/orchestrator/config"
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
	settings config.HostSettings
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
	wireCall
	key uint64
	// journal is that of the far side to which it was first sent, or "".
	journal string
	// cancelled means that its caller gave up, and was not told of a dropped link.
	cancelled bool
}

// interruptedError means that a call was cancelled on the host, or may have been
// carried out by a process there that has died. It was not repeated.
type interruptedError struct {
	// Task is the id of the task that the call has started, or may have.
	Task        string
	TaskStarted bool
}

func (*interruptedError) Error() string {
	return "the link dropped while the host was carrying out this call"
}

// exchange carries out a call on the host, in one round trip. If the link drops, it
// reconnects and fetches the outcome. The notes of the result hold even beside
// an error.
func (h *Host) exchange(ctx context.Context, call wireCall) (wireResult, error) {
	h.follower.threads.Add(call.Call.Caller.Thread, struct{}{})
	sent, repeated := h.assignKey(call)
	answer, err := h.deliver(ctx, sent)
	if err != nil {
		return wireResult{}, h.lose(ctx, sent, err)
	}
	h.follower.drop(answer.Done...)
	h.follow(subject{Thread: call.Call.Caller.Thread}, answer.Open...)
	h.mu.Lock()
	result := answer.Result
	result.Notes, h.notes = append(h.notes, result.Notes...), nil
	h.mu.Unlock()
	if repeated && answer.Replayed {
		result.Notes = append(result.Notes, "this is the outcome of the same call from before the link dropped; it was not carried out again")
	}
	if answer.Outcome != finished {
		return result, &interruptedError{Task: sent.Call.NewTask, TaskStarted: answer.TaskStarted}
	}
	return result, nil
}

// deliver sends a call, and again under the same key if the link drops.
func (h *Host) deliver(ctx context.Context, sent *sentCall) (answer response, err error) {
	tries, connect := 3, h.connectQuietly
	if sent.output() != nil { // a retry would write the streamed output twice
		tries = 1
	}
	if sent.Call.Caller.OverMCP { // on the command line, the person signs in at their own terminal
		connect = h.connectOrSignIn
	}
	for range tries {
		var l *link
		if l, err = connect(ctx); err != nil {
			return answer, err
		}
		if err = h.settle(ctx, l); err == nil {
			r := request{Op: opCall, Key: sent.key, Journal: sent.journal, Call: &sent.wireCall, Received: h.takeReceived()}
			if sent.journal == "" {
				sent.journal = l.Journal
			}
			if answer, err = l.roundTrip(ctx, r, sent.output()); err != nil {
				h.addReceived(r.Received...)
			} else {
				h.addReceived(sent.key)
				h.confirmSoon(l)
			}
		}
		if !errors.Is(err, errDropped) {
			return answer, err
		}
	}
	return answer, fmt.Errorf("host %s: %w", h.Name, err)
}

// keepNotes puts back notes that no reply has carried, for the next one.
func (h *Host) keepNotes(notes []string) {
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
