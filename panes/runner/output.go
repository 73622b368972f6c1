package runner

import (
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"cuemux/panes/probe"
	"cuemux/prompts"
)

const (
	// A pump starts with a small buffer, and gets a large one and a wide pipe
	// once it has seen floodAfter bytes.
	smallRead, largeRead = 16 << 10, 256 << 10
	floodAfter           = 256 << 10
	widePipe             = 1 << 20
	// attachTime is how long a streamed task waits for its client.
	attachTime = 10 * time.Second
)

// pump moves one source of output, the terminal or the pipe, into the task.
type pump struct {
	source
	task   *task
	exact  *wire
	buffer []byte
	total  int
	// wide means that a flood has widened the pipe, and muted that it is under way.
	wide, muted bool
	// drains takes requests to catch up, each saying whether it is the last.
	drains  chan bool
	drained chan struct{}
	started bool
	// holding is set from before a read until its bytes are in the cleaner.
	holding atomic.Bool
	// atEOF means that no process has the pipe open for writing any more.
	atEOF atomic.Bool
}

func newPump(t *task, from source) *pump {
	return &pump{source: from, task: t, drains: make(chan bool), drained: make(chan struct{})}
}

func (t *task) startPumps() {
	var exact *wire
	if t.spec.Streamed {
		select {
		case exact = <-t.exact:
		case <-time.After(attachTime):
		}
	}
	for _, p := range t.pumps {
		p.exact, p.started = exact, true
		go p.run()
	}
}

// drain returns once all that was written so far is in the log. After the last
// drain the pumps are gone.
func (t *task) drain(last bool) {
	var pumps sync.WaitGroup
	for _, p := range t.pumps {
		pumps.Go(func() {
			if p.started {
				_ = p.bell.SetReadDeadline(time.Unix(1, 0))
				p.drains <- last
				<-p.drained
			}
			if last && p.file != t.terminal.master {
				p.close()
			}
		})
	}
	pumps.Wait()
}

func (p *pump) run() {
	// Only a drain closes the file, after its last answer from here.
	var fd int
	file, _ := p.file.SyscallConn()
	_ = file.Control(func(open uintptr) { fd = int(open) })
	bell, _ := p.bell.SyscallConn()
	for last := false; !last; {
		for more := true; more; {
			more = false
			_ = bell.Read(func(uintptr) bool {
				n, err := p.read(fd)
				if n == 0 && p.muted { // what came before the bell was on again did not ring it
					p.setMuted(false)
					n, err = p.read(fd)
				}
				more = n > 0
				return !errors.Is(err, syscall.EAGAIN)
			})
		}
		last = <-p.drains
		_ = p.bell.SetReadDeadline(time.Time{})
		// A child left behind may write for ever, but no more than a pipe holds
		// was written before it was asked.
		for until, n := p.total+widePipe, 1; n > 0 && p.total <= until; {
			n, _ = p.read(fd)
		}
		p.drained <- struct{}{}
	}
}

func (p *pump) read(fd int) (int, error) {
	isPipe := p.file != p.task.terminal.master
	if p.buffer == nil {
		p.buffer = make([]byte, smallRead)
	} else if isPipe && p.total > floodAfter && len(p.buffer) == smallRead {
		p.buffer, p.wide = make([]byte, largeRead), widenPipe(fd, widePipe)
	}
	p.holding.Store(true)
	defer p.holding.Store(false)
	n, err := syscall.Read(fd, p.buffer)
	for errors.Is(err, syscall.EINTR) {
		n, err = syscall.Read(fd, p.buffer)
	}
	if n <= 0 {
		p.atEOF.Store(err == nil)
		return 0, err
	}
	p.total += n
	p.setMuted(p.wide)
	if p.exact != nil && p.exact.send(message{Output: p.buffer[:n], Aside: !isPipe && !p.task.spec.Record.PTY}) != nil {
		p.exact = nil
	}
	p.task.output(p.buffer[:n], !isPipe)
	if p.wide && n < smallRead {
		// Let the pipe fill: waking us for each write costs a flood more than its bytes do.
		time.Sleep(200 * time.Microsecond)
	}
	return n, nil
}

func (p *pump) setMuted(muted bool) {
	if muted != p.muted {
		p.muted = muted
		p.mute(muted)
	}
}

// behind reports whether output has been written that the cleaner lacks. With
// mu held, none can slip between the two tests.
func (p *pump) behind() (unread bool) {
	if raw, err := p.file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { unread = probe.Readable(int(fd)) })
	}
	return unread || p.holding.Load()
}

func (t *task) output(raw []byte, onTerminal bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watch.probe.Wrote(onTerminal)
	t.input.secret.mask(raw)
	_, _ = t.cleaner.Write(raw)
	t.cleaner.Settle(t.log.Write)
	for _, c := range t.taps {
		c.add(raw)
	}
	t.changes.output()
	t.stirred()
}

func (t *task) flushLog() {
	t.log.Retry()
	t.cleaner.Flush()
	t.cleaner.Settle(t.log.Write)
}

// Show implements prompts.Relay, with mu held.
func (t *task) Show(raw []byte) {
	whole := t.cleaner.AltScreen()
	t.screen.add(raw, whole)
	for _, v := range t.viewers {
		v.add(raw, whole)
	}
}

// Asked implements prompts.Relay, with mu held. The runner answers for every
// viewer, so that no answer arrives as a person's keys. Only a client that gets
// the exact output has a terminal that answers by itself.
func (t *task) Asked(query prompts.Query) {
	// A program that awaits an answer turns echo off. Any other, such as cat
	// showing a file, would leave it to be read as typed text.
	if t.spec.Streamed || t.terminal.modes().Lflag&syscall.ECHO != 0 {
		return
	}
	var row, column int
	if query == prompts.CursorPosition {
		row, column = t.screen.cursor()
	}
	if answer := query.Answer(row, column); answer != "" {
		t.input.terminal.enqueue([]byte(answer), false)
	}
}
