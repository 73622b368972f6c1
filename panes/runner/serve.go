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
	switch {
	case request.Op == opStatus && request.Wait != nil:
		return &message{Status: new(t.awaitStatus(w, *request.Wait))}, nil
	case request.Op == opWatch:
		if status := t.status(false); w.send(message{Status: &status}) == nil && status.Live {
			t.report(w.hangUp(), w)
		}
		return nil, nil
	case request.Op == opSend && request.Input != nil:
		queued, err := t.send(*request.Input)
		return &message{Queued: queued}, err
	case request.Op == opScreen:
		t.mu.Lock()
		defer t.mu.Unlock()
		switch {
		case t.approval.pending():
			return &message{Screen: t.approval.question + "\n\n" + prompts.ApprovalPrompt}, nil
		case request.Marked:
			return &message{Screen: t.screen.markedText()}, nil
		}
		return &message{Screen: t.screen.text()}, nil
	case isAboutApproval(request.Op):
		return t.approval.serve(t, request.Op)
	case request.Op == opRelease:
		return &message{}, t.release()
	case request.Op == opKill:
		return t.answerKill()
	case request.Op == opDeadline:
		return &message{}, t.deadline.set(request.Timeout)
	case request.Op == opJob:
		reply := &message{Job: t.job(), Status: new(t.status(true))}
		if request.Rendered {
			t.mu.Lock()
			defer t.mu.Unlock()
			reply.Grid = t.screen.grid()
		}
		return reply, nil
	case request.Op == opTap:
		t.tap(w)
		return nil, nil
	case request.Op == opAttach:
		t.attach(w, request)
		return nil, nil
	}
	return nil, fmt.Errorf("%s %q", unknownRequest, request.Op)
}

func (t *task) awaitStatus(w *wire, wait Wait) Status {
	defer t.attend()()
	if wait.For > 0 {
		t.await(w.hangUp(), wait)
	}
	return t.status(true)
}

// answerKill does not wait for good on a streamed task, whose end follows its
// last byte out. The kill goes on all the same.
func (t *task) answerKill() (*message, error) {
	killed := make(chan []string, 1)
	go func() { killed <- t.kill() }()
	var stalled <-chan time.Time
	if t.spec.Streamed {
		stalled = time.After(answerTime / 2)
	}
	select {
	case survivors := <-killed:
		return &message{Survivors: survivors}, nil
	case <-stalled:
		return nil, errors.New("whatever takes the output of this task's `cuemux run` has stopped reading; the task ends once that reads on or is closed")
	}
}

func (t *task) kill() (survivors []string) {
	report := make(chan []string, 1)
	select {
	case t.kills <- report:
		if survivors = <-report; len(survivors) > 0 {
			return survivors
		}
		select {
		case <-t.done:
		case <-time.After(killGrace):
		}
	case <-t.done:
	}
	return nil
}

// attach makes the client a viewer, until it or the task goes.
func (t *task) attach(w *wire, request message) {
	if request.Size != nil {
		t.resize(*request.Size)
	}
	if w.send(message{Accepted: true}) != nil {
		return
	}
	until := t.done
	if request.Exact {
		until = t.ended
		select {
		case t.exact <- w:
			t.mu.Lock()
			t.input.echoTo = w
			t.mu.Unlock()
		default:
		}
	} else {
		defer t.addViewer(func(output []byte) error { return w.send(message{Output: output}) })()
	}
	detached := make(chan struct{})
	go func() {
		defer close(detached)
		for m, err := w.receive(); err == nil; m, err = w.receive() {
			if m.Size != nil {
				t.resize(*m.Size)
			}
			t.typed(m.Typed)
		}
	}()
	select {
	case <-detached:
	case <-until:
	}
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
