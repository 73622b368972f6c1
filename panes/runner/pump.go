package runner

import (
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"cuemux/panes/probe"
	"cuemux/panes/stack"
)

// A pump starts with a small buffer, and gets a large one and a wide pipe once it
// has seen floodAfter bytes.
const (
	smallRead, largeRead = 16 << 10, 256 << 10
	floodAfter           = 256 << 10
	widePipe             = 1 << 20
)

// A read of less than shortRead, followed by no output for visiblePause, means that the program
// paused on something for a person to see. It was not just copying data.
const (
	shortRead    = 1 << 10
	visiblePause = 5 * time.Millisecond
)

// pump moves one source of output, the terminal or the pipe, into the task. A
// task's first pump is the terminal's.
type pump struct {
	source
	task   *task
	fd     int
	isPipe bool
	// drains takes requests to catch up, each saying whether it is the last.
	drains  chan bool
	drained chan struct{}
	started bool
	// holding is set from before a read until its bytes are in the cleaner.
	holding atomic.Bool
	// atEOF means that no process has the pipe open for writing any more.
	atEOF atomic.Bool
	// echoesDue counts what has been typed into the terminal since it was last read.
	echoesDue atomic.Int32

	reading sync.Mutex // guards all below
	buffer  []byte
	total   int
	// emptyAt is when a read last left nothing behind.
	emptyAt time.Time
	// wide means that a flood has widened the pipe. muted means that its readiness events are off,
	// as they are while the flood lasts.
	wide, muted bool
}

func newPump(t *task, from source, fd int) *pump {
	return &pump{source: from, task: t, fd: fd, isPipe: from.file != t.terminal.master, drains: make(chan bool), drained: make(chan struct{})}
}

func (t *task) startPumps() {
	for _, p := range t.pumps {
		p.started = true
		go p.run()
	}
}

// drain returns once all that was written so far is in the log. After the last
// drain the pumps are gone.
func (t *task) drain(last bool) {
	for _, p := range t.pumps {
		if p.started {
			_ = p.readiness.SetReadDeadline(time.Unix(1, 0))
			p.drains <- last
			<-p.drained
		}
		if last && p.isPipe {
			p.close()
		}
	}
}

func (p *pump) run() {
	stack.Grow()
	readiness, _ := p.readiness.SyscallConn()
	for last := false; !last; {
		for more := true; more; {
			more = false
			_ = readiness.Read(func(uintptr) bool {
				n, err := p.readInOrder()
				more = n > 0
				return !errors.Is(err, syscall.EAGAIN)
			})
		}
		last = <-p.drains
		_ = p.readiness.SetReadDeadline(time.Time{})
		// A child left behind may write for ever, but no more than a pipe holds
		// was written before the request.
		for taken, n := 0, 1; n > 0 && taken <= widePipe; taken += n {
			n, _ = p.readInOrder()
		}
		p.drained <- struct{}{}
	}
}

// readInOrder reads the pipe before the terminal, so that a question on the terminal comes after
// what the program wrote to the pipe just before it. The echo of typed input is the exception.
func (p *pump) readInOrder() (int, error) {
	if pumps := p.task.pumps; !p.isPipe && len(pumps) > 1 {
		if !probe.Readable(p.fd) {
			return 0, syscall.EAGAIN
		}
		if due := p.echoesDue.Load(); due == 0 {
			_, _ = pumps[1].read()
		} else { // Until the echo is in the log, the pipe's pump must wait for it.
			defer p.echoesDue.CompareAndSwap(due, 0)
		}
	}
	return p.read()
}

// read passes on what one read returns.
func (p *pump) read() (int, error) {
	p.reading.Lock()
	defer p.reading.Unlock()
	if p.buffer == nil {
		p.buffer = make([]byte, smallRead)
	} else if p.isPipe && p.total > floodAfter && len(p.buffer) == smallRead {
		p.buffer, p.wide = make([]byte, largeRead), widenPipe(p.fd, widePipe)
	}
	p.holding.Store(true)
	defer p.holding.Store(false)
	n, err := readRetrying(p.fd, p.buffer)
	if n <= 0 && p.muted {
		// Data that arrived while epoll was disabled raises no event, so read once more.
		p.setMuted(false)
		n, err = readRetrying(p.fd, p.buffer)
	}
	if n <= 0 {
		p.atEOF.Store(err == nil)
		return 0, err
	}
	p.total += n
	p.setMuted(p.wide)
	if terminal := p.task.pumps[0]; p.isPipe && terminal.echoesDue.Swap(0) > 0 {
		// An answer's echo belongs before the response to it. Linux wakes the program
		// before it echoes, and a look at the program's side waits for that to finish.
		probe.Readable(p.task.terminal.slaveFd)
		_, _ = terminal.read()
	}
	p.task.passOn(p.buffer[:n], !p.isPipe && !p.task.spec.Record.PTY, false)
	p.task.output(p.buffer[:n], !p.isPipe, !p.emptyAt.IsZero() && time.Since(p.emptyAt) >= visiblePause)
	if p.emptyAt = (time.Time{}); n < shortRead {
		p.emptyAt = time.Now()
	}
	if p.wide && n < smallRead {
		// Let the pipe fill: waking us for each write costs a flood more than its bytes do.
		time.Sleep(200 * time.Microsecond)
	}
	return n, nil
}

func readRetrying(fd int, buffer []byte) (int, error) {
	for {
		if n, err := syscall.Read(fd, buffer); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}

func (p *pump) setMuted(muted bool) {
	if muted != p.muted {
		p.muted = muted
		p.mute(muted)
	}
}

// behind reports whether output has been written that the cleaner lacks. With
// the task's mu held, none can slip between the two tests.
func (p *pump) behind() (unread bool) {
	if raw, err := p.file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { unread = probe.Readable(int(fd)) })
	}
	return unread || p.holding.Load()
}
