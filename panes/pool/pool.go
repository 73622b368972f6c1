// Package pool gives each command a runner without making it wait for one.
//
// One spare is kept ready. Opening a tmux window costs several times what a
// short command does, so in a burst of them the window that would be closed as
// the oldest takes the next command instead. A pane is reused only if its task
// ended within a second and no reply has given the pane's id.
//
// Where tmux is missing or will not start, runners are detached instead: the
// direct pty. Spares end with the pool's process; tasks do not.
package pool

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"cuemux/panes/runner"
	"cuemux/panes/tmux"
	"cuemux/store"
)

const (
	// idleTime is how long a runner that has finished stays for reuse.
	idleTime = 2 * time.Second
	// reuseWithin is how soon a task must be over for its pane to be reused.
	reuseWithin = time.Second
	// The next spare competes for the CPU, so it starts just after a command's reply,
	// or once the command has shown itself to be a long one.
	spareAfterEnd, spareAfterStart = 3 * time.Millisecond, 50 * time.Millisecond
)

// Options says where runners go.
type Options struct {
	Home    store.Home
	Tmux    tmux.Server
	Session tmux.SessionRequest
	// UseTmux and UsePTY say which backends are allowed; tmux is tried first.
	UseTmux, UsePTY bool
	// Spare keeps a runner ready, which is worth it only for more than one command.
	Spare   bool
	Standby Standby
	// SettingsPath is the settings file, for the notices that runners start.
	SettingsPath string
	Notices      Notices
}

// Pool is one process's runners.
type Pool struct {
	launcher *launcher
	tidier   *tidier
	useSpare bool
	notice   *runner.Notice
	// borrowed is when a lender's runner was taken, if one was.
	borrowed atomic.Pointer[time.Time]
	// likeness is that of the latest command which had one. Runners start a shell ahead for it.
	likeness atomic.Pointer[runner.Spec]

	mu sync.Mutex // guards all below
	// spare delivers the spare runner once it is ready, or nil if its start failed.
	spare chan *runner.Control
	// readied is the runner that spare holds, once it is there.
	readied *runner.Control
	// finished are the runners that could take another task, oldest first.
	finished []*idleRunner
	closed   bool
}

type idleRunner struct {
	*runner.Control
	expiry *time.Timer
}

// New starts nothing yet.
func New(options Options) *Pool {
	l := newLauncher(options)
	return &Pool{launcher: l, tidier: newTidier(l), useSpare: options.Spare, notice: l.notice()}
}

// Lease is a runner's work on one task.
type Lease struct {
	store.Runner
	pool    *Pool
	control *runner.Control
	// Started is when the runner was given the command.
	Started time.Time
	// paneIDGiven means that a reply holds the pane's id, so the pane must stay this task's.
	paneIDGiven atomic.Bool
}

// Start runs a command. The caller must Follow the lease.
func (p *Pool) Start(ctx context.Context, spec runner.Spec) (*Lease, error) {
	spec.Notice = p.notice
	if likeness := spec.Likeness(); likeness != nil {
		p.likeness.Store(likeness)
	}
	// A new runner gets a second try, since an idle session may be removed just as it starts.
	for freshTries := 2; ; {
		control, fresh, err := p.take(ctx)
		if err != nil {
			return nil, err
		}
		if err = ctx.Err(); err != nil {
			control.Close()
			return nil, err
		}
		spec.Record.Started = time.Now()
		if err = control.Start(spec); err == nil {
			p.started(control)
			return &Lease{Runner: control.Runner, pool: p, control: control, Started: spec.Record.Started}, nil
		}
		if fresh {
			freshTries--
		}
		if freshTries == 0 || !errors.Is(err, runner.ErrNotTaken) {
			return nil, err
		}
	}
}

// take returns a runner, and whether it was started for this call.
func (p *Pool) take(ctx context.Context) (control *runner.Control, fresh bool, err error) {
	p.mu.Lock()
	// The latest finished windows stay for the person to read.
	hasWindowToSpare := len(p.finished) > tmux.KeptWindows
	if hasWindowToSpare || len(p.finished) > 0 && p.finished[0].Pane == "" {
		oldest := p.finished[0]
		p.finished = p.finished[1:]
		oldest.expiry.Stop()
		p.mu.Unlock()
		return oldest.Control, false, nil
	}
	spare := p.spare
	p.spare, p.readied = nil, nil
	p.mu.Unlock()
	if spare != nil {
		select {
		case control = <-spare:
		case <-ctx.Done():
			go func() {
				if unused := <-spare; unused != nil {
					unused.Close()
				}
			}()
			return nil, false, ctx.Err()
		}
		if control != nil {
			return control, false, nil
		}
	}
	if control = p.launcher.borrow(ctx); control != nil {
		p.borrowed.Store(new(time.Now()))
		return control, true, nil
	}
	p.borrowed.Store(nil)
	if control, err = p.launcher.launch(ctx); err == nil && control.Pane != "" {
		p.launcher.leaveLender()
	}
	return control, true, err
}

func (p *Pool) started(control *runner.Control) {
	if control.Pane != "" && p.borrowed.Load() == nil {
		p.tidier.soon(control.Pane)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.planSpare(spareAfterStart)
}

// planSpare needs mu held.
func (p *Pool) planSpare(delay time.Duration) {
	if p.spare == nil && p.useSpare {
		time.AfterFunc(delay, p.readySpare)
	}
}

func (p *Pool) readySpare() {
	p.mu.Lock()
	if p.spare != nil || p.closed {
		p.mu.Unlock()
		return
	}
	spare := make(chan *runner.Control, 1)
	p.spare = spare
	p.mu.Unlock()
	control, _ := p.launcher.launch(context.Background()) // the next command tries again, and reports why
	if control != nil {
		control.Expect(p.likeness.Load())
	}
	p.mu.Lock()
	if p.spare == spare {
		p.readied = control
	}
	p.mu.Unlock()
	spare <- control
}

// renewSpare replaces the shell that the spare started while a command ran, which may have
// installed a locale or a newer bash.
func (p *Pool) renewSpare() {
	p.mu.Lock()
	spare := p.readied
	p.mu.Unlock()
	if spare != nil {
		spare.Expect(p.likeness.Load())
	}
}

// Told notes that the pane's id has been given out.
func (l *Lease) Told() { l.paneIDGiven.Store(true) }

// Follow reports the task's status until nothing of it runs, and then returns
// true. It returns false when the runner died, or the pool was closed.
func (l *Lease) Follow(report func(runner.Status)) bool {
	ended := l.control.Follow(func(status runner.Status) {
		// Release before reporting, so that the caller's next command can reuse the runner.
		if !status.Live {
			if time.Since(l.Started) > spareAfterStart {
				l.pool.renewSpare()
			}
			paneIsUnnoticed := !l.paneIDGiven.Load() && time.Since(l.Started) < reuseWithin
			l.pool.release(l.control, l.Pane == "" || paneIsUnnoticed)
		}
		report(status)
	})
	if !ended {
		l.pool.release(l.control, false)
	}
	return ended
}

func (p *Pool) release(control *runner.Control, reusable bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.planSpare(spareAfterEnd)
	if !reusable || p.closed || !p.useSpare {
		p.dismiss(control)
		return
	}
	l := &idleRunner{Control: control}
	l.expiry = time.AfterFunc(idleTime, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if at := slices.Index(p.finished, l); at >= 0 {
			p.finished = slices.Delete(p.finished, at, at+1)
			p.dismiss(control)
		}
	})
	p.finished = append(p.finished, l)
	if isBurst := len(p.finished) >= tmux.KeptWindows; isBurst || control.Pane == "" {
		time.AfterFunc(spareAfterEnd, func() { p.prepareForReuse(l) })
	}
}

func (p *Pool) prepareForReuse(l *idleRunner) {
	p.mu.Lock()
	isIdle := slices.Contains(p.finished, l)
	p.mu.Unlock()
	if isIdle {
		l.Expect(p.likeness.Load())
	}
}

func (p *Pool) dismiss(control *runner.Control) {
	control.Close()
	if control.Pane != "" && p.borrowed.Load() == nil {
		p.tidier.soon("")
	}
}

// Close disconnects from every runner. Idle ones exit, and those with a task carry on.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.launcher.close()
	p.tidier.close()
}
