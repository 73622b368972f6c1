package runner

import (
	"os"
	"sync"
	"time"
)

// feed writes to the command's stdin pipe or terminal, in order, without making
// anybody wait for a command that does not read.
type feed struct {
	file *os.File

	mu sync.Mutex // guards all below
	// queue's first entry is being written.
	queue   []*pendingWrite
	queued  int
	stopped bool
}

type pendingWrite struct {
	text []byte
	// first, if set, runs before the write.
	first func()
	// done is closed when the text is written, or never will be.
	done chan struct{}
}

// write queues text, and returns its done channel.
func (f *feed) write(text []byte) <-chan struct{} { return f.writeAfter(nil, text) }

// closeFile closes the file after what is queued.
func (f *feed) closeFile() <-chan struct{} { return f.writeAfter(func() { f.file.Close() }, nil) }

func (f *feed) writeAfter(first func(), text []byte) <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	next := &pendingWrite{text: text, first: first, done: make(chan struct{})}
	if f.stopped {
		close(next.done)
		return next.done
	}
	f.queue, f.queued = append(f.queue, next), f.queued+len(text)
	if len(f.queue) == 1 {
		go f.work(next)
	}
	return next.done
}

func (f *feed) work(next *pendingWrite) {
	for next != nil {
		if next.first != nil {
			next.first()
		}
		_, _ = f.file.Write(next.text) // It fails only if discarded, or if no reader is left.
		next = f.advance()
	}
}

// advance returns the next write, or nil.
func (f *feed) advance() *pendingWrite {
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = f.file.SetWriteDeadline(time.Time{})
	close(f.queue[0].done)
	f.queued -= len(f.queue[0].text)
	if f.queue[0], f.queue = nil, f.queue[1:]; len(f.queue) == 0 {
		return nil
	}
	return f.queue[0]
}

func (f *feed) backlog() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.queued
}

// discard drops what is not written yet. It returns the done channel of the
// write that it has interrupted, or nil.
func (f *feed) discard() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.queue) == 0 {
		return nil
	}
	for _, dropped := range f.queue[1:] {
		close(dropped.done)
	}
	f.queue, f.queued = f.queue[:1:1], len(f.queue[0].text)
	_ = f.file.SetWriteDeadline(time.Unix(1, 0))
	return f.queue[0].done
}

// stop discards for good, so that no input reaches the next task.
func (f *feed) stop() {
	f.mu.Lock()
	f.stopped = true
	f.mu.Unlock()
	if interrupted := f.discard(); interrupted != nil {
		<-interrupted
	}
}
