package runner

import (
	"bytes"
	"sync"
	"time"
)

const (
	// streamWindow is how far a command may run ahead of its stream's reader.
	streamWindow = 256 << 10
	// streamLimit bounds the queue where the command cannot be held back. It
	// exceeds what can be unread when a shell ends: a window, a read and a pipe.
	streamLimit = 4 << 20
	// attachTime is how long a stream waits for its client.
	attachTime = 10 * time.Second
)

// stream carries every byte of a task's output to `cuemux run`. A reader that
// stalls holds back the command, but never the task's deadline, kill or result.
// The methods of a nil stream do nothing.
type stream struct {
	mu      sync.Mutex // guards all below
	changed sync.Cond
	queue   []message
	queued  int
	// attached is set once the client has come, and broken once it can no longer
	// get every byte.
	attached, broken bool
	// draining lets writes exceed the window, and ended follows the last write.
	draining, ended bool
}

func newStream() *stream {
	s := &stream{}
	s.changed.L = &s.mu
	time.AfterFunc(attachTime, func() { s.update(func() { s.broken = s.broken || !s.attached }) })
	return s
}

func (s *stream) update(change func()) {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		change()
		s.changed.Broadcast()
	}
}

// write waits while the reader is a window behind. Aside is as in message.
func (s *stream) write(output []byte, aside bool) {
	s.update(func() {
		for s.queued > streamWindow && !s.draining && !s.broken {
			s.changed.Wait()
		}
		s.add(output, aside)
	})
}

// say shows text of the runner's own, and never waits.
func (s *stream) say(text string) {
	s.update(func() {
		if s.queued < streamLimit/2 {
			s.add([]byte(text), true)
		}
	})
}

func (s *stream) add(output []byte, aside bool) {
	if s.ended || s.broken {
		return
	}
	if s.broken = s.queued > streamLimit; !s.broken {
		s.queue, s.queued = append(s.queue, message{Output: bytes.Clone(output), Aside: aside}), s.queued+len(output)
	}
}

// drain stops holding the command back, once its shell has ended.
func (s *stream) drain() { s.update(func() { s.draining = true }) }

// end follows the last write. It waits for a client that has yet to attach, since
// the runner may exit once the task is over.
func (s *stream) end() {
	s.update(func() {
		s.ended = true
		s.changed.Broadcast()
		for !s.attached && !s.broken {
			s.changed.Wait()
		}
	})
}

// attach reports whether the caller is the stream's one client.
func (s *stream) attach() (first bool) {
	s.update(func() { first, s.attached = !s.attached, true })
	return first
}

// detach frees the command from a client that has gone.
func (s *stream) detach() { s.update(func() { s.broken = true }) }

// deliver sends the output, and Complete after it if none was lost.
func (s *stream) deliver(to *wire) {
	defer s.detach()
	for more := true; more; {
		var next message
		s.update(func() {
			for len(s.queue) == 0 && !s.ended && !s.broken {
				s.changed.Wait()
			}
			if more = len(s.queue) > 0; !more {
				next.Complete = !s.broken
				return
			}
			next, s.queue[0], s.queue = s.queue[0], message{}, s.queue[1:]
			s.queued -= len(next.Output)
		})
		more = to.send(next) == nil && more
	}
}
