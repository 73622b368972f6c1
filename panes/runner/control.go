package runner

import (
	"errors"
	"time"

	"cuemux/panes/stack"
	"cuemux/store"
)

// Control is a server's connection to a runner that it started. When the connection closes, the
// runner exits as soon as it has no task.
type Control struct {
	store.Runner
	wire *wire
	// messages is closed when the runner has gone.
	messages chan message
}

// ErrNotTaken means that a runner had gone before it took the command, which
// has therefore not run.
var ErrNotTaken = errors.New("the runner went away before it took the command")

// Greet hands over each runner that calls, until the listener is closed.
func (l Listener) Greet(arrived func(*Control)) {
	l.serve(func(w *wire) {
		defer w.Close()
		m, err := w.receive()
		if err != nil || m.Hello == nil {
			return
		}
		c := &Control{Runner: *m.Hello, wire: w, messages: make(chan message, 2)}
		defer close(c.messages)
		arrived(c)
		for {
			stack.Grow()
			if m, err = w.receive(); err != nil {
				return
			}
			c.messages <- m
		}
	})
}

// Start gives the runner a command. Follow must be called after it.
func (c *Control) Start(spec Spec) error {
	spec.Record.Runner = c.Runner
	// A runner accepts before it starts the shell, and starts none if it cannot
	// say so. Silence therefore means that another runner may safely be tried.
	if c.sendInTime(message{Spec: &spec}) != nil || !c.accepted() {
		c.Close()
		return ErrNotTaken
	}
	return nil
}

func (c *Control) sendInTime(m message) error {
	_ = c.wire.SetWriteDeadline(time.Now().Add(answerTime))
	return c.wire.send(m)
}

// accepted waits in short steps. A single deadline could expire while this process is suspended,
// although the runner had answered, and the command would then run twice.
func (c *Control) accepted() bool {
	const steps = 10
	for range steps {
		select {
		case m := <-c.messages:
			return m.Accepted
		case <-time.After(answerTime / steps):
		}
	}
	return false
}

// Follow reports the task's status as it changes. It returns true when the task is over and the
// runner could take another, and false when the connection broke.
func (c *Control) Follow(report func(Status)) bool {
	for m := range c.messages {
		if m.Status != nil {
			if report(*m.Status); !m.Status.Live {
				return true
			}
		}
	}
	return false
}

// Close closes the connection.
func (c *Control) Close() { c.wire.Close() }
