package pool

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"cuemux/panes/proc"
	"cuemux/panes/runner"
	"cuemux/panes/tmux"
	"cuemux/store"
)

const (
	// startLimit is how long a runner may take to start on a busy machine.
	startLimit = 20 * time.Second
	// backOffTime is how long tmux is not tried again after a lasting fault.
	backOffTime = 15 * time.Second
)

var errClosed = errors.New("the server is stopping")

// launcher starts runners, and accepts their connections on this process's socket.
type launcher struct {
	Options
	program program

	// opening is held while the session is looked for or made.
	opening sync.Mutex

	mu       sync.Mutex // guards all below
	dir      store.RunDir
	listener runner.Listener
	// expected holds the runners being started, by their socket.
	expected map[string]chan *runner.Control
	session  tmux.Session
	// fault is why tmux last failed, at faultAt; nil once it has worked again.
	fault   error
	faultAt time.Time
	closed  bool
}

func newLauncher(options Options) *launcher {
	return &launcher{Options: options, program: thisProgram(), expected: map[string]chan *runner.Control{}}
}

// launch starts a runner on the best backend that works.
func (l *launcher) launch(ctx context.Context) (*runner.Control, error) {
	if l.UseTmux {
		err := l.recentLastingFault()
		if err == nil {
			var control *runner.Control
			control, err = l.launchInTmux(ctx)
			if ctx.Err() == nil {
				l.setFault(err)
			}
			if err == nil {
				return control, nil
			}
		}
		if !l.UsePTY || ctx.Err() != nil {
			return nil, fmt.Errorf("%w; fix that, or use the backend auto or pty", err)
		}
	}
	return l.start(ctx, false, l.detach)
}

// isLasting recognises the faults that are slow to find and will not pass at once.
func isLasting(fault error) bool {
	return errors.Is(fault, tmux.ErrNoAnswer) || errors.Is(fault, tmux.ErrVersion)
}

// recentLastingFault returns the fault for which tmux is skipped for now, or nil.
// Without the direct pty to fall back on, tmux is always tried.
func (l *launcher) recentLastingFault() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.UsePTY && isLasting(l.fault) && time.Since(l.faultAt) < backOffTime {
		return l.fault
	}
	return nil
}

func (l *launcher) setFault(fault error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fault, l.faultAt = fault, time.Now()
}

// launchInTmux tries twice, because the remembered session or tmux itself may be gone.
func (l *launcher) launchInTmux(ctx context.Context) (control *runner.Control, err error) {
	var session tmux.Session
	for range 2 {
		if session, err = l.ensureSession(ctx, session); err != nil {
			return nil, err
		}
		control, err = l.start(ctx, true, func(argv, env []string) (int, error) { return session.OpenRunner(ctx, argv, append(env, fileLimit())) })
		if err == nil || errors.Is(err, tmux.ErrNoAnswer) {
			break
		}
	}
	return control, err
}

func (l *launcher) knownSession() tmux.Session {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.session
}

// ensureSession asks tmux, unless a session other than the failed one is known.
func (l *launcher) ensureSession(ctx context.Context, failed tmux.Session) (tmux.Session, error) {
	l.opening.Lock()
	defer l.opening.Unlock()
	if known := l.knownSession(); known.Name != "" && known != failed {
		return known, nil
	}
	if err := l.recentLastingFault(); err != nil {
		return tmux.Session{}, err
	}
	session, err := l.Tmux.EnsureSession(ctx, l.Session)
	if isLasting(err) {
		l.setFault(err) // now, so that the callers who wait for l.opening fail fast
	} else if err == nil {
		l.mu.Lock()
		l.session = session
		l.mu.Unlock()
	}
	return session, err
}

// start spawns a runner and waits until it connects.
func (l *launcher) start(ctx context.Context, inPane bool, spawn func(argv, env []string) (pid int, err error)) (*runner.Control, error) {
	dir, err := l.Home.NewRunDir()
	if err != nil {
		return nil, fmt.Errorf("there is no place for a runner's socket: %w", err)
	}
	connected := make(chan *runner.Control, 1)
	server, err := l.expect(dir.Socket(), connected)
	pid := 0
	if err == nil {
		pid, err = spawn(append([]string{l.program.path()}, runner.Args(dir, server, inPane)...), runnerEnv())
	}
	for began := time.Now(); err == nil; {
		select {
		case control := <-connected:
			return control, nil
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(50 * time.Millisecond):
			if p, missing := proc.Get(pid); missing != nil || p.State == proc.Zombie {
				err = errors.New("the runner ended as it started; if cuemux was upgraded, restart the server")
			} else if time.Since(began) > startLimit {
				err = fmt.Errorf("the runner did not start within %s", startLimit)
			}
		}
	}
	if justConnected := l.claim(dir.Socket()) == nil && server != ""; justConnected {
		(<-connected).Close()
	}
	dir.Remove()
	return nil, err
}

func (l *launcher) detach(argv, env []string) (int, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = "/", env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("the runner could not be started: %w", err)
	}
	go func() { _ = cmd.Wait() }()
	return cmd.Process.Pid, nil
}

// expect registers a runner that is about to start, and returns the socket to which
// it must connect. That is opened again if it was deleted or made read-only with the
// state folder.
func (l *launcher) expect(runnerSocket string, connected chan *runner.Control) (socket string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return "", errClosed
	}
	if l.dir == "" || !runner.Callable(l.dir.Socket()) {
		own, err := l.Home.NewRunDir()
		if err != nil {
			return "", err
		}
		listener, err := runner.Listen(own)
		if err != nil {
			return "", err
		}
		l.stopListening()
		l.dir, l.listener = own, listener
		go listener.Greet(func(control *runner.Control) {
			if connected := l.claim(control.Socket); connected != nil {
				connected <- control
			} else if connected := l.claim(borrowedKey); connected != nil {
				connected <- control
			} else {
				control.Close()
			}
		})
	}
	l.expected[runnerSocket] = connected
	return l.dir.Socket(), nil
}

// claim takes a runner off the expected ones. It returns nil if it was not among them.
func (l *launcher) claim(socket string) chan *runner.Control {
	l.mu.Lock()
	defer l.mu.Unlock()
	connected := l.expected[socket]
	delete(l.expected, socket)
	return connected
}

func (l *launcher) stopListening() {
	if l.dir != "" {
		l.listener.Close()
		l.dir.Remove()
		l.dir = ""
	}
}

// stopListeningIfIdle removes the socket unless a runner is expected. expect opens another if need be.
func (l *launcher) stopListeningIfIdle() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.expected) == 0 {
		l.stopListening()
	}
}

func (l *launcher) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.stopListening()
}
