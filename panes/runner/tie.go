package runner

import (
	"context"
	"errors"
	"sync"
	"time"

	"cuemux/prompts"
	"cuemux/store"
)

const (
	opTie   operation = "tie"
	opGo    operation = "go"
	opUntie operation = "untie"
)

// tie makes a task act as the child of one client, which is not its parent:
//   - the command starts only after that client has said go. A client that
//     has not said so may safely run it elsewhere;
//   - the client gets the task's stream, its questions on the terminal, and its result;
//   - if the client dies while the shell runs, the task is killed.
//
// A nil tie is that of an ordinary task.
type tie struct {
	// decided runs once, when the client arrives or the wait for it ends. It sends on made whether
	// the client came.
	decided sync.Once
	made    chan bool
}

func newTie(spec Spec) *tie {
	if !spec.Tied {
		return nil
	}
	return &tie{made: make(chan bool, 1)}
}

// awaitTie returns nil if the command may start, and else the task's result.
func (t *task) awaitTie() *store.Result {
	if t.tie == nil {
		return nil
	}
	giveUp := func() { t.tie.decided.Do(func() { t.tie.made <- false }) }
	defer time.AfterFunc(attachTime, giveUp).Stop()
	defer context.AfterFunc(t.dismissed, giveUp)()
	if <-t.tie.made {
		return nil
	}
	t.stream.detach()
	t.spec.Question = "" // Nobody was asked, so open must still create the folder.
	t.open(false)
	return &store.Result{State: store.Failed, ExitCode: 1, Reason: "its caller went away; nothing was run here"}
}

func (t *task) serveTie(w *wire) error {
	t.streaming.RLock()
	defer t.streaming.RUnlock()
	made := false
	if t.tie != nil {
		t.tie.decided.Do(func() {
			made = t.stream.attach() && w.send(message{Accepted: true}) == nil && awaitGo(w)
			t.tie.made <- made
		})
	}
	if !made {
		return errors.New("the task does not wait for a caller")
	}
	tied, untie := context.WithCancel(context.Background())
	defer untie()
	go func() {
		m, err := w.receive()
		t.stream.detach()
		untie()
		if err != nil || m.Op != opUntie {
			t.abandon()
		}
	}()
	go t.reportQuestions(tied)
	t.stream.deliver(w)
	select {
	case <-t.ended:
		t.mu.Lock()
		last := message{Status: &Status{Result: t.result}, Accepted: t.jobs.shellGroup != 0}
		t.mu.Unlock()
		_ = w.send(last)
	case <-tied.Done():
	}
	return nil
}

// awaitGo waits for the client's word that it has heard the acceptance. A send that succeeds does
// not prove that: the client may have given up while the message was on its way.
func awaitGo(w *wire) bool {
	_ = w.SetReadDeadline(time.Now().Add(attachTime))
	m, err := w.receive()
	_ = w.SetReadDeadline(time.Time{})
	return err == nil && m.Op == opGo
}

// abandon kills a task whose shell still runs. What a shell has left behind goes on.
func (t *task) abandon() {
	select {
	case <-t.ended:
	default:
		t.killReason.CompareAndSwap(nil, new("its caller ended it"))
		t.kill()
	}
}

// reportQuestions puts each question on the terminal into the stream, after the output before it.
func (t *task) reportQuestions(tied context.Context) {
	const forever = 1<<63 - 1
	<-t.ready
	defer t.attend()()
	for tied.Err() == nil {
		t.mu.Lock()
		status, line := t.statusLocked(false), t.masking.withoutPasswords(t.cleaner.Display().Line)
		// A line of ordinary output can look like a prompt, and must not end the call.
		asks := status.Waiting == prompts.Approval || status.Waiting != prompts.Working && t.watch.asksOnTerminal
		t.mu.Unlock()
		if status.Result != nil {
			return
		}
		if asks {
			line = t.masking.masker().String(line)
			t.stream.update(func() {
				if !t.stream.ended {
					t.stream.queue = append(t.stream.queue, message{Status: &Status{Waiting: status.Waiting}, Screen: line})
				}
			})
		}
		t.await(tied, Wait{For: forever, Since: status.Revision})
	}
}

// Tie is a client's hold on a task that was started with Spec.Tied.
type Tie struct {
	wire    *wire
	release func()
}

// Tie lets the command start. After an error it has not started, and never will.
func (c Client) Tie(ctx context.Context) (*Tie, error) {
	conn, err := Dial(c.Socket)
	if err != nil {
		return nil, err
	}
	w := newWire(conn)
	_ = w.SetReadDeadline(time.Now().Add(answerTime))
	_ = w.send(message{Op: opTie, Task: c.Task}) // a failure shows when the answer is read
	if _, err = answer(ctx, w); err == nil {
		err = w.send(message{Op: opGo})
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	_ = w.SetReadDeadline(time.Time{})
	return &Tie{wire: w, release: func() { conn.Close() }}, nil
}

// Event is one of: output, a question on the terminal with its line, or the result.
type Event struct {
	Output   []byte
	Question prompts.Waiting
	Line     string
	Result   *store.Result
	// Ran comes with the result. It is false if no shell was ever started.
	Ran bool
}

// Next returns what happens next, leaving out what is written to the terminal.
// It fails if the runner has died.
func (t *Tie) Next() (Event, error) {
	for {
		switch m, err := t.wire.receive(); {
		case err != nil:
			return Event{}, ErrGone
		case m.Error != "": // The runner stopped waiting before our go arrived.
			return Event{Result: &store.Result{State: store.Failed, ExitCode: 1, Reason: m.Error}}, nil
		case m.Status != nil:
			return Event{Question: m.Status.Waiting, Line: m.Screen, Result: m.Status.Result, Ran: m.Accepted}, nil
		case len(m.Output) > 0 && !m.Aside:
			return Event{Output: m.Output}, nil
		}
	}
}

// Untie lets the task go on alone.
func (t *Tie) Untie() {
	_ = t.wire.send(message{Op: opUntie}) // without a runner there is no task either
	t.release()
}
