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

	mu      sync.Mutex // guards all below
	queued  int
	last    chan struct{} // closed when the latest write is over
	stopped bool
}

// enqueue returns a channel that is closed when the text is written, or can
// never be. With closing, the file is closed after it.
func (f *feed) enqueue(text []byte, closing bool) <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	before, written := f.last, make(chan struct{})
	f.last, f.queued = written, f.queued+len(text)
	go func() {
		defer close(written)
		if before != nil {
			<-before
		}
		if !f.account(0) {
			_, _ = f.file.Write(text) // fails only when nothing is left to read it
		}
		if f.account(-len(text)); closing {
			f.file.Close()
		}
	}()
	return written
}

func (f *feed) account(change int) (stopped bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.queued += change
	return f.stopped
}

func (f *feed) backlog() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.queued
}

// stop drops what is not written, so that none of it reaches the next task.
func (f *feed) stop() {
	f.mu.Lock()
	last := f.last
	f.stopped = true
	f.mu.Unlock()
	if last != nil {
		_ = f.file.SetWriteDeadline(time.Unix(1, 0))
		<-last
		_ = f.file.SetWriteDeadline(time.Time{})
	}
}
