package runner

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"cuemux/prompts"
)

// answer serves one connection to the runner's socket.
func (r *runner) answer(w *wire) {
	defer w.Close()
	request, err := w.receive()
	t := r.task.Load()
	switch {
	case err != nil:
		_ = w.send(message{Error: err.Error()})
		return
	case t == nil || t.spec.Record.ID != request.Task:
		_ = w.send(message{Gone: true})
		return
	}
	r.answering.RLock()
	defer r.answering.RUnlock()
	reply, err := t.serve(w, request)
	if err != nil {
		reply = &message{Error: err.Error()}
	}
	if reply != nil {
		_ = w.send(*reply)
	}
}

// serve returns the reply to a request, or nil when it has sent its own.
func (t *task) serve(w *wire, request message) (*message, error) {
	switch request.Op { // These must work while the disk hangs.
	case opKill:
		t.killReason.CompareAndSwap(nil, &request.Reason)
		return &message{Survivors: t.kill()}, nil
	case opTie:
		return nil, t.serveTie(w)
	case opDeadline:
		return &message{}, t.lengthen(request.Timeout)
	}
	<-t.ready
	switch {
	case request.Op == opStatus && request.Wait != nil:
		return &message{Status: new(t.awaitStatus(w, *request.Wait))}, nil
	case request.Op == opWatch:
		if status := t.status(false); w.send(message{Status: &status}) == nil && status.Live {
			t.report(w.hangUp(), w)
		}
		return nil, nil
	case request.Op == opSend && request.Input != nil:
		receipt, err := t.send(*request.Input)
		return &message{Receipt: receipt}, err
	case request.Op == opScreen:
		return &message{Screen: t.screenText(request.Marked)}, nil
	case isAboutApproval(request.Op):
		return t.approval.serve(t, request.Op)
	case request.Op == opRecord:
		return &message{Record: &t.spec.Record}, nil
	case request.Op == opRelease:
		return &message{}, t.release()
	case request.Op == opJob:
		return t.snapshot(request.Rendered), nil
	case request.Op == opTap:
		t.tap(w)
		return nil, nil
	case request.Op == opAttach:
		return nil, t.attach(w, request)
	}
	return nil, fmt.Errorf("%s %q", unknownRequest, request.Op)
}

func (t *task) screenText(marked bool) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.approval.pending():
		return t.approval.question + "\n\n" + prompts.ApprovalPrompt
	case marked:
		return t.masking.withoutPasswords(t.screen.markedText())
	}
	return t.masking.withoutPasswords(t.screen.text())
}

func (t *task) awaitStatus(w *wire, wait Wait) Status {
	defer t.attend()()
	if wait.For > 0 {
		t.await(w.hangUp(), wait)
	}
	return t.status(true)
}

// kill returns once the result is written, or if processes survive, their names.
func (t *task) kill() (survivors []string) {
	t.silenceOrphans()
	report := make(chan []string, 1)
	select {
	case t.kills <- report:
		survivors = <-report
	case <-t.done:
	}
	<-t.ended
	if len(survivors) == 0 {
		select {
		case <-t.done:
		case <-time.After(killGrace):
		}
	}
	return survivors
}

// attach makes the client a viewer, or gives it the stream, until it or the task goes.
func (t *task) attach(w *wire, request message) error {
	if request.Exact {
		t.streaming.RLock()
		defer t.streaming.RUnlock()
		if !t.stream.attach() {
			return errors.New("the task's output is not streamed, or is streamed to another client")
		}
	}
	if request.Size != nil {
		t.resize(*request.Size)
	}
	_ = w.send(message{Accepted: true}) // A failure shows as a detachment.
	detached := make(chan struct{})
	go func() {
		defer close(detached)
		if request.Exact {
			defer t.stream.detach()
		}
		for m, err := w.receive(); err == nil; m, err = w.receive() {
			if m.Size != nil {
				t.resize(*m.Size)
			}
			t.typed(m.Typed, false)
		}
	}()
	if request.Exact {
		t.stream.deliver(w)
		return nil
	}
	defer t.addViewer(func(output []byte) error { return w.send(message{Output: output}) })()
	select {
	case <-detached:
	case <-t.done:
	}
	return nil
}

// addViewer shows a latecomer the screen so far, and then what follows.
func (t *task) addViewer(write func([]byte) error) (remove func()) {
	v := newViewer(write)
	t.mu.Lock()
	defer t.mu.Unlock()
	v.say(t.header() + t.screen.replay(t.cleaner.Display()))
	t.viewers = append(t.viewers, v)
	return func() {
		t.mu.Lock()
		t.viewers = slices.DeleteFunc(t.viewers, func(other *viewer) bool { return other == v })
		t.mu.Unlock()
		v.flush()
	}
}
