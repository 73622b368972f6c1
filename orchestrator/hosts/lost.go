package hosts

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"cuemux/orchestrator/api"
)

// assignKey gives a call its key. A call that repeats one whose outcome is unknown
// takes that one's key and task id, so that the host carries out only one of them.
func (h *Host) assignKey(call wireCall) (sent *sentCall, repeated bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, earlier := range h.lost {
		if call.acts() && !earlier.cancelled && earlier.Kind == call.Kind && bytes.Equal(earlier.Request, call.Request) {
			h.lost = slices.Delete(h.lost, i, i+1)
			call.Call.NewTask = earlier.Call.NewTask
			return &sentCall{wireCall: call, key: earlier.key, journal: earlier.journal}, true
		}
	}
	return &sentCall{wireCall: call, key: h.lastKey.Add(1)}, false
}

// lose remembers a call that failed, if it was ever sent, and returns its error.
func (h *Host) lose(ctx context.Context, sent *sentCall, cause error) error {
	if sent.journal == "" {
		return cause
	}
	sent.cancelled = ctx.Err() != nil
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lost = append(h.lost, sent)
	if sent.cancelled {
		return ctx.Err()
	}
	return &api.UnknownError{Cause: cause, NewTask: api.RefTo(sent.Call.NewTask, h.Name), Acts: sent.acts()}
}

// settle undoes the lost calls, so that the output in their replies is unread
// again. No call may pass before that is done, or it would skip that output.
func (h *Host) settle(ctx context.Context, l *link) error {
	select {
	case h.settling <- struct{}{}:
		defer func() { <-h.settling }()
	case <-ctx.Done():
		return ctx.Err()
	}
	h.mu.Lock()
	lost := slices.Clone(h.lost)
	h.mu.Unlock()
	for _, sent := range lost {
		answer, err := l.roundTrip(ctx, request{
			Op: opUndo, Key: h.lastKey.Add(1), Undo: sent.key, Journal: sent.journal, Call: &wireCall{Call: api.Call{NewTask: sent.Call.NewTask}},
		}, nil)
		if err != nil {
			return err
		}
		h.settled(sent, answer)
	}
	return nil
}

func (h *Host) settled(sent *sentCall, answer response) {
	h.mu.Lock()
	defer h.mu.Unlock()
	at := slices.Index(h.lost, sent)
	if at < 0 { // it was repeated meanwhile
		return
	}
	h.lost, h.received = slices.Delete(h.lost, at, at+1), append(h.received, sent.key)
	if note := sent.report(h.Name, answer); note != "" {
		h.notes = append(h.notes, note)
	}
}

// report says what the caller needs to know of a lost call's outcome, or returns "".
func (c *sentCall) report(host string, answer response) string {
	which := fmt.Sprintf("the earlier %s call on host %s", c.Call.Name, host)
	if c.Call.NewTask != "" {
		which = fmt.Sprintf("the earlier %s call for task %s@%s", c.Call.Name, c.Call.NewTask, host)
	}
	switch {
	case answer.Outcome == forgotten && !c.acts() && len(addressesOf(c.request)) > 0:
		return forgottenOutput
	case c.cancelled && c.acts():
		return ""
	case answer.Result.Question != "":
		return which + " needed the person's approval, so none of it was done; it is safe to repeat"
	case answer.Outcome == finished && (cannotBeAskedAgain(c.request) || c.acts() && answer.Result.Error != ""):
		return which + " had this reply, which was lost on the way: " + strings.TrimSpace(string(answer.Result.Value)+" "+answer.Result.Error)
	case !c.acts():
		return ""
	case answer.Outcome == neverArrived:
		return which + " never arrived, so none of it was done; it is safe to repeat"
	case answer.Outcome == finished || answer.TaskStarted:
		return which + " did arrive and was carried out; do not repeat it"
	}
	return which + " was cut short by the dropped link; check its effect before repeating it"
}

// cannotBeAskedAgain reports whether a request returns a worker's answer or a
// REPL's output, which no poll position covers.
func cannotBeAskedAgain(request api.Request) bool {
	switch request.(type) {
	case *api.WaitTabs, *api.Dispatch, *api.Spawn, *api.Execute:
		return true
	}
	return false
}

const forgottenOutput = "cuemux on the host was killed during a poll, which may have used up some output; the task's log still has all of it"
