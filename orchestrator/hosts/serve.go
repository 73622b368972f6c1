package hosts

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"cuemux/orchestrator"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/prompts/lazy"
)

// shutdownTimeout bounds how long the calls of a link that has ended may go on.
const shutdownTimeout = 5 * time.Second

// far is the far end of one link.
type far struct {
	hello
	local     *orchestrator.Local
	journal   *journal
	forwarded forwarded
	agent     forwardedAgent
	// base is the context of requests, which outlive the link for a moment.
	base context.Context
	// ended is closed with the link, and outgoing is then no longer needed.
	outgoing chan response
	ended    chan struct{}

	mu      sync.Mutex // guards running, which is nil once the link has ended
	running map[uint64]*running
}

// running is a request that is being worked on.
type running struct {
	call   *wireCall
	cancel context.CancelFunc
	done   chan struct{}
}

var validClient = lazy.Regexp(`^[A-Z2-7]{26}$`)

// Serve is the far side of a link. It returns when the link or ctx ends.
func Serve(ctx context.Context, version string, in io.Reader, out io.Writer) error {
	lines := &lineReader{in: bufio.NewReader(in)}
	f := &far{
		base: context.WithoutCancel(ctx), outgoing: make(chan response, 16), ended: make(chan struct{}), running: map[uint64]*running{},
	}
	if err := lines.decode(&f.hello); err != nil {
		return err
	}
	config, err := f.configure(version)
	if err != nil {
		_, err = out.Write(encode(response{Error: err.Error()}))
		return err
	}
	f.agent = keepAgent(config.Home, f.Machine)
	ctx, stop := context.WithCancelCause(ctx)
	go func() { stop(f.write(out)) }() // heartbeats cover the wait for the previous link
	f.local = orchestrator.New(config)
	defer f.local.Close()
	f.journal = takeOver(ctx, config.Home, f.Client)
	program, _ := os.Executable()
	go sweep(config.Home, program)
	f.respond(response{Welcome: &welcome{Journal: f.journal.ID, Program: program, Project: config.Project, Others: f.introduce()}})
	if f.Events {
		f.forwardEvents(ctx)
	}
	go func() { stop(f.read(lines)) }()
	<-ctx.Done()
	f.shutDown()
	if errors.Is(context.Cause(ctx), errBye) {
		f.giveUp(f.journal)
	} else {
		f.journal.close(true)
	}
	return nil
}

// configure moves to the host's folder, and reads this machine's own environment.
func (f *far) configure(version string) (c config.Config, err error) {
	switch {
	case f.Protocol != protocol || f.Version != version:
		// A build of another version could ignore a rule that it does not know.
		return c, fmt.Errorf("the build of cuemux for it is version %s, but this is %s; install cuemux again, or restart it if it was upgraded", version, f.Version)
	case !validClient().MatchString(f.Client) || f.Heartbeat <= 0:
		return c, errors.New("the greeting is damaged")
	}
	if f.Dir != "" {
		here, _ := os.Getwd()
		dir, err := config.Folder(here, f.Dir)
		if err == nil {
			err = os.Chdir(dir)
		}
		if err != nil {
			return c, fmt.Errorf("its dir, %s, is not a folder that can be entered there; create it, or change dir in the settings file", f.Dir)
		}
	}
	c, err = config.Load()
	c.Server, c.Host = true, f.Host
	c.Preset, c.MaxWait, c.ReadOnly = f.Preset, f.MaxWait, f.ReadOnly
	return c, err
}

// write sends responses and heartbeats until that fails.
func (f *far) write(out io.Writer) error {
	heartbeat := time.NewTicker(f.Heartbeat)
	defer heartbeat.Stop()
	for {
		var r response
		select {
		case r = <-f.outgoing:
		case <-heartbeat.C:
			f.agent.renew()
		}
		if _, err := out.Write(encode(r)); err != nil {
			return err
		}
	}
}

func (f *far) respond(r response) {
	select {
	case f.outgoing <- r:
	case <-f.ended:
	}
}

var errBye = errors.New("the near side has left")

func (f *far) read(lines *lineReader) error {
	for {
		var r request
		if err := lines.decode(&r); err != nil {
			return err
		}
		f.journal.forget(r.Received)
		switch {
		case r.Op == opBye:
			return errBye
		case r.Op == opConfirm:
		case r.Op == opAbandon:
			f.start(r, f.abandon)
		case r.Op == opCancel:
			f.cancel(r.Key)
		case r.Op == opCall && r.Call != nil:
			var err error
			if r.Call.request, err = api.Decode(r.Call.Kind, r.Call.Request); err != nil {
				return err
			}
			f.start(r, f.call)
		case r.Op == opUndo && r.Call != nil:
			f.start(r, f.undo)
		case r.Op == opFollow:
			f.start(r, func(ctx context.Context, r request) response { return response{Done: f.follow(ctx, r.Subjects)} })
		default:
			return fmt.Errorf("unknown request %.40q", r.Op)
		}
	}
}

// start works on a request in a goroutine of its own, unless the link has ended.
func (f *far) start(r request, work func(context.Context, request) response) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.running == nil {
		return
	}
	ctx, cancel := context.WithCancel(f.base)
	job := &running{call: r.Call, cancel: cancel, done: make(chan struct{})}
	f.running[r.Key] = job
	go func() {
		defer cancel()
		answer := work(ctx, r)
		f.mu.Lock()
		delete(f.running, r.Key)
		f.mu.Unlock()
		close(job.done)
		answer.Key = r.Key
		f.respond(answer)
	}()
}

// cancel cancels a request, and returns it if it was still running.
func (f *far) cancel(key uint64) *running {
	f.mu.Lock()
	defer f.mu.Unlock()
	job := f.running[key]
	if job != nil {
		job.cancel()
	}
	return job
}
