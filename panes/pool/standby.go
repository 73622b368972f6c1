package pool

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"cuemux/panes/proc"
	"cuemux/panes/runner"
	"cuemux/store"
)

// StandbyMode is the first argument of the process that calls [Pool.Lend]. The project
// and the socket follow.
const StandbyMode = "standby"

// borrowTime is how long a borrower waits for a lent runner to connect, before it starts its own.
const borrowTime = time.Second

// borrowedKey stands for a borrowed runner among the expected ones, since its socket is not known.
const borrowedKey = "borrowed"

// Standby lets a series of processes that each run one command share ready runners. Opening a
// window costs far more than a short command, so the second such process within Time leaves a
// lender behind, which exits after that long without a borrower.
type Standby struct {
	// Time is 0 for none.
	Time time.Duration
	// Key holds whatever else lender and borrower must agree on.
	Key string
}

// lenderSocket returns "" where there can be no lender.
func (l *launcher) lenderSocket() string {
	const longestSocket = 103
	// Inside a task, the lender would be a child that keeps the task alive.
	if l.Standby.Time == 0 || !l.UseTmux || l.program.file == nil || os.Getenv("CUEMUX_TASK") != "" {
		return ""
	}
	var files syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files)
	key := fmt.Sprintf("%q", []any{l.Standby.Key, l.Tmux.Socket, l.Session.Project, l.Session.Name, runnerEnv(), l.program.name, fmt.Sprint(l.program.file.ModTime(), files.Max)})
	socket := store.RunDir(l.Home.Path("run", fmt.Sprintf("s%.4x", sha256.Sum256([]byte(key))))).Socket()
	if len(socket) > longestSocket {
		return ""
	}
	return socket
}

// borrow returns a lender's runner, or nil.
func (l *launcher) borrow(ctx context.Context) *runner.Control {
	lender := l.lenderSocket()
	if lender == "" || !runner.Callable(lender) {
		return nil
	}
	connected := make(chan *runner.Control, 1)
	own, err := l.expect(borrowedKey, connected)
	if err != nil {
		return nil
	}
	if runner.Borrow(lender, own) == nil {
		select {
		case control := <-connected:
			return control
		case <-ctx.Done():
		case <-time.After(borrowTime):
		}
	}
	if justConnected := l.claim(borrowedKey) == nil; justConnected {
		return <-connected
	}
	return nil
}

// BorrowAhead asks the lender for a runner now, for a process that is about to start its one command.
// That takes as long as checking the command does. A runner that gets none goes back to the lender.
func (p *Pool) BorrowAhead(ctx context.Context) {
	arriving := make(chan *runner.Control, 1)
	p.mu.Lock()
	p.spare = arriving
	p.mu.Unlock()
	go func() {
		control := p.launcher.borrow(ctx)
		if control != nil {
			p.borrowed.Store(new(time.Now()))
			defer p.launcher.stopListeningIfIdle() // now, and not between the command's end and the exit
		}
		arriving <- control
	}()
}

// leaveLender is called after a command had to open its own window. It starts a lender if the same
// happened within the standby time.
func (l *launcher) leaveLender() {
	socket, stamp := l.lenderSocket(), l.Home.Path("last-run")
	if socket == "" {
		return
	}
	last, _ := os.ReadFile(stamp)
	info, err := os.Stat(stamp)
	_ = os.WriteFile(stamp, []byte(socket), 0o600) // Without it, commands only start slower.
	if err == nil && string(last) == socket && time.Since(info.ModTime()) < l.Standby.Time {
		env := append(os.Environ(), "CUEMUX_HOME="+string(l.Home), "CUEMUX_TMUX_SOCKET="+l.Tmux.Socket)
		_ = proc.StartDetached([]string{l.program.path(), StandbyMode, l.Session.Project, socket}, env, false)
	}
}

// HasLender reports whether a lender's runner has just taken this process's command, so
// that the lender is still there to tidy up after it.
func (p *Pool) HasLender() bool {
	at := p.borrowed.Load()
	return at != nil && time.Since(*at) < reuseWithin
}

// Lend serves borrowers at the socket, and calls returned after each one's command. It
// returns when nobody has borrowed for the standby time, or the socket has gone.
func (p *Pool) Lend(ctx context.Context, socket string, returned func()) error {
	dir, idleLimit := store.RunDir(filepath.Dir(socket)), p.launcher.Standby.Time
	locking, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	unlock, err := p.launcher.Home.Lock(locking, "standby "+filepath.Base(string(dir)))
	if err != nil {
		return fmt.Errorf("another process stands by: %w", err)
	}
	defer unlock()
	p.useSpare, p.launcher.Standby = true, Standby{}
	p.readySpare()
	dir.Remove() // a dead lender's
	listener, err := runner.Listen(dir)
	if err != nil {
		return err
	}
	defer dir.Remove()
	defer listener.Close()
	idle := time.NewTimer(idleLimit)
	go listener.TakeBorrowers(func(borrower string) {
		idle.Reset(idleLimit)
		p.lendTo(ctx, borrower)
		returned()
	})
	for runner.Callable(socket) {
		select {
		case <-idle.C:
			return nil
		case <-time.After(time.Second):
		}
	}
	return nil
}

func (p *Pool) lendTo(ctx context.Context, borrower string) {
	for fresh := false; !fresh; {
		var control *runner.Control
		var err error
		if control, fresh, err = p.take(ctx); err != nil {
			return
		}
		if control.Lend(borrower) == nil {
			p.started(control)
			(&Lease{Runner: control.Runner, pool: p, control: control, Started: time.Now()}).Follow(func(runner.Status) {})
			return
		}
	}
}
