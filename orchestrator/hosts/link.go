package hosts

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

// errDropped means that a link ended while a request was open.
var errDropped = errors.New("the link dropped")

// link is the near end of one connection. Any number of requests may be open.
type link struct {
	welcome
	transport *transport
	outgoing  chan request
	// dropped is closed when the link has ended; cause is set before.
	dropped chan struct{}
	cause   error

	mu   sync.Mutex // guards open
	open map[uint64]*exchange
}

// exchange is a request that waits for its response.
type exchange struct {
	response chan response
	// output takes a request's chunks. While it blocks, so does the whole link.
	output io.Writer
}

// dial connects, and gives up when ctx ends. Every response is shown to receive first.
func dial(ctx context.Context, argv []string, greeting hello, timeout time.Duration, receive func(response)) (*link, error) {
	t, err := startTransport(argv, timeout)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { t.close(0) })()
	l := &link{transport: t, outgoing: make(chan request, 16), dropped: make(chan struct{}), open: map[uint64]*exchange{}}
	if l.welcome, err = t.bootstrap(greeting); err != nil {
		return nil, t.explain(err)
	}
	go l.read(receive)
	go l.write()
	return l, nil
}

func (l *link) read(receive func(response)) {
	defer close(l.dropped)
	for {
		var r response
		if err := l.transport.lines.decode(&r); err != nil {
			l.transport.lines.noise = tail{} // the login is over, so its output explains nothing
			l.cause = fmt.Errorf("%w: %w", errDropped, l.transport.explain(err))
			return
		}
		receive(r)
		l.deliver(r)
	}
}

func (l *link) deliver(r response) {
	l.mu.Lock()
	e := l.open[r.Key]
	if r.Chunk == nil {
		delete(l.open, r.Key)
	}
	l.mu.Unlock()
	switch {
	case e == nil:
	case r.Chunk == nil:
		e.response <- r
	case e.output != nil:
		_, _ = e.output.Write(r.Chunk)
	}
}

func (l *link) write() {
	for {
		select {
		case r := <-l.outgoing:
			if _, err := l.transport.Write(encode(r)); err != nil {
				l.transport.close(0)
				return
			}
			if r.Op == opBye {
				l.transport.close(time.Second)
				return
			}
		case <-l.dropped:
			return
		}
	}
}

func (l *link) isUp() bool {
	select {
	case <-l.dropped:
		return false
	default:
		return true
	}
}

// send queues a request, in order.
func (l *link) send(ctx context.Context, r request) error {
	select {
	case l.outgoing <- r:
		return nil
	case <-l.dropped:
		return l.cause
	case <-ctx.Done():
		return ctx.Err()
	}
}

// roundTrip sends a request and waits for its response.
func (l *link) roundTrip(ctx context.Context, r request, output io.Writer) (response, error) {
	e := &exchange{response: make(chan response, 1), output: output}
	l.mu.Lock()
	l.open[r.Key] = e
	l.mu.Unlock()
	defer l.forget(r.Key, e)
	if err := l.send(ctx, r); err != nil {
		return response{}, err
	}
	var interrupt <-chan struct{}
	if r.Call != nil {
		interrupt = r.Call.interrupt
	}
	for {
		select {
		case answer := <-e.response:
			return answer, nil
		case <-interrupt:
			interrupt = nil
			_ = l.send(ctx, request{Op: opCancel, Key: r.Key}) // its failure ends this loop too
		case <-ctx.Done():
			go func() { _ = l.send(context.Background(), request{Op: opCancel, Key: r.Key}) }()
			return response{}, ctx.Err()
		case <-l.dropped:
			if len(e.response) == 0 {
				return response{}, l.cause
			}
		}
	}
}

func (l *link) forget(key uint64, e *exchange) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open[key] == e {
		delete(l.open, key)
	}
}

// close confirms the last replies, says goodbye, and waits a moment for the far side to leave.
func (l *link) close(received []uint64) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = l.send(ctx, request{Op: opBye, Received: received})
	select {
	case <-l.dropped:
	case <-ctx.Done():
		_ = l.transport.cmd.Process.Kill()
	}
}
