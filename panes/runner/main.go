package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"cuemux/panes/proc"
	"cuemux/panes/stack"
	"cuemux/panes/tmux"
	"cuemux/store"
)

// Mode is the first argument that makes the binary a runner.
const Mode = "__runner"

// Args returns the arguments that start a runner, which will call the server.
func Args(dir store.RunDir, server string, inPane bool) []string {
	if inPane {
		return []string{Mode, string(dir), server, "pane"}
	}
	return []string{Mode, string(dir), server, "detached"}
}

// runner is the state that outlasts a task.
type runner struct {
	dir      store.RunDir
	self     store.Runner
	terminal *terminal
	// pane is nil on the direct pty.
	pane   *pane
	adopts bool
	task   atomic.Pointer[task]
	// waiting is nil unless a shell has been started ahead. Only the goroutine of work uses it.
	waiting *waitingShell
	// measuring is held from measuring the pane until the new task is in place, so
	// that a resize in between does not go to the old one.
	measuring sync.Mutex
	// forking is held while a process is started, so that a notice never starts
	// with the shell's descriptors, nor the shell while orphans are not adopted.
	forking sync.Mutex
	// answering is held, for reading, by each request that is being served.
	answering sync.RWMutex
	// streaming is the same for a stream that is being delivered.
	streaming sync.RWMutex

	// dismissed ends, with the reason as its cause, when the runner must go.
	dismissed context.Context
	dismiss   context.CancelCauseFunc

	listening sync.Mutex // guards listener
	listener  Listener
}

// Main is the runner's process, given the arguments after Mode. It returns the
// last task's exit code, which tmux shows in the dead pane.
func Main(args []string) int {
	if len(args) != 3 {
		fmt.Fprintln(os.Stderr, "cuemux: only a server starts", Mode)
		return 2
	}
	r := &runner{dir: store.RunDir(args[0])}
	r.dismissed, r.dismiss = context.WithCancelCause(context.Background())
	err := r.setUp(args[2] == "pane")
	if err == nil {
		stack.Grow()
		warmUpDecoding()
		err = r.work(args[1], false)
	}
	last := r.task.Load()
	r.dir.Remove()
	if last != nil {
		r.leave()
		if r.pane != nil {
			tmux.Server{Socket: r.self.TmuxSocket}.PrepareToDie(r.self.Pane)
		}
		return last.status(false).Result.ExitCode
	}
	if r.pane != nil && r.dismissed.Err() == nil { // An unused spare's window has nothing worth keeping.
		_, _ = tmux.Server{Socket: r.self.TmuxSocket}.Run(context.Background(), tmux.Command{"kill-pane", "-t", r.self.Pane})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "cuemux runner:", err)
		return 1
	}
	return 0
}

// leave gives clients and the pane a moment to take their last bytes. A stream's
// reader may take any time.
func (r *runner) leave() {
	r.streaming.Lock()
	left := make(chan struct{})
	go func() {
		defer close(left)
		if r.pane != nil {
			r.pane.viewer.flush()
		}
		r.answering.Lock()
	}()
	select {
	case <-left:
	case <-time.After(answerTime):
	}
}

func (r *runner) setUp(inPane bool) error {
	syscall.Umask(0o077)
	_ = os.Chdir("/")
	// A pane's process leads the pane's session, so it is a shell and we are its
	// child, free to start the session of the inner terminal.
	_, _ = syscall.Setsid()
	r.handleSignals()
	r.self.Socket = r.dir.Socket()
	if inPane {
		r.self.Pane, r.self.TmuxSocket = os.Getenv("TMUX_PANE"), tmux.Locate().Socket
		r.pane = openPane(r)
	}
	r.adopts = !proc.Reduced() && proc.AdoptOrphans()
	if proc.Reduced() {
		passOnFileLimit()
	}
	var err error
	if r.terminal, err = openTerminal(); err != nil {
		return fmt.Errorf("no terminal can be opened: %w", err)
	}
	r.terminal.resize(sizing{}.wanted(false)) // The usual size, so that no signal delays the first command.
	self, err := proc.Get(os.Getpid())
	if err != nil {
		return err
	}
	r.self.Process, r.terminal.device = store.Process(self.Identity()), self.TTY
	return r.listen()
}

// passOnFileLimit gives commands the limit on open files to which Go has raised
// the runner's. They would get tmux's, which on macOS may be 256.
func passOnFileLimit() {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit) // Once it is set, Go leaves it for children.
	}
}

// handleSignals also catches the signals that the runner has no use for. The shell would inherit
// an ignored signal as ignored, but gets the default action for a caught one.
func (r *runner) handleSignals() {
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGWINCH,
		syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGPIPE)
	go func() {
		for sig := range signals {
			r.measuring.Lock()
			t := r.task.Load()
			r.measuring.Unlock()
			switch {
			case sig == syscall.SIGHUP || sig == syscall.SIGTERM:
				r.dismiss(errors.New("its runner was told to end"))
			case t == nil:
			case sig == RestoreSignal:
				go func() {
					<-t.ready
					t.restoreFolder()
					_ = r.listen()
				}()
			case sig == syscall.SIGWINCH && r.pane != nil:
				if size, err := r.pane.size(); err == nil {
					t.resize(size)
				}
			}
		}
	}()
}

// RestoreSignal asks a runner whose socket is not Callable to restore it, and its
// task's folder.
const RestoreSignal = syscall.SIGUSR1

// listen opens the socket. If the socket exists, it only restores its mode.
func (r *runner) listen() error {
	r.listening.Lock()
	defer r.listening.Unlock()
	if err := os.Chmod(r.dir.Socket(), 0o600); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listener, err := Listen(r.dir)
	if err != nil {
		return err
	}
	if r.listener != (Listener{}) {
		r.listener.Close()
	}
	r.listener = listener
	go listener.serve(r.answer)
	return nil
}

// work runs the server's commands, one after another, until the server disconnects. With once, it
// runs only one.
func (r *runner) work(server string, once bool) error {
	conn, err := Dial(server)
	if err != nil {
		return err
	}
	control := newWire(conn)
	defer control.Close()
	if err := control.send(message{Hello: &r.self}); err != nil {
		return err
	}
	defer context.AfterFunc(r.dismissed, func() { _ = conn.CloseRead() })()
	for {
		if !once {
			r.terminal.reset()
		}
		m, err := control.receive()
		for ; err == nil && m.Expect != nil; m, err = control.receive() {
			r.startAhead(*m.Expect)
		}
		if err == nil && m.Borrower != "" && r.dismissed.Err() == nil {
			if r.workFor(control, m.Borrower) != nil {
				return nil
			}
			continue
		}
		if err != nil || m.Spec == nil {
			return nil // the server has gone, which ends a spare
		}
		if r.dismissed.Err() != nil {
			return nil // The command would be killed at once. If it is not accepted, the server tries another runner.
		}
		t, previous, err := r.take(*m.Spec)
		if err != nil {
			return err
		}
		if err := control.send(message{Accepted: true}); err != nil {
			r.task.Store(previous)
			return err
		}
		delivered := make(chan bool, 1)
		go func() {
			<-t.ready
			stack.Grow()
			t.reportCheckpoint(control)
			delivered <- t.report(context.Background(), control)
		}()
		t.run()
		if <-t.done; !<-delivered {
			t.outlastFullDisk()
		}
		if once {
			return nil
		}
	}
}

// take makes a new task the runner's.
func (r *runner) take(spec Spec) (t, previous *task, err error) {
	r.measuring.Lock()
	defer r.measuring.Unlock()
	size, err := r.pane.size()
	if err != nil {
		r.dismiss(errWindowClosed)
		return nil, nil, err
	}
	t = newTask(r, spec, size)
	return t, r.task.Swap(t), nil
}
