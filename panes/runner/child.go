package runner

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/panes/proc"
	"cuemux/panes/shell"
	"cuemux/store"
)

// taskVariable holds the task's id in its commands' environment. Where orphans
// cannot be adopted, it is how they are found.
const taskVariable = "CUEMUX_TASK"

// Strays returns the processes of a task whose runner has died.
func Strays(record store.Record) proc.Family {
	return proc.Family{Root: proc.Identity(record.Runner.Process), Variable: taskVariable, Value: record.ID}
}

// child is the shell.
type child struct {
	exited chan int
	// signaled says that the shell itself died of a signal. It is set before exited gets the code.
	signaled bool
	// alone is closed when neither the shell nor anything it started runs.
	alone chan struct{}
}

// start starts the shell in the terminal's foreground.
func (t *task) start() (*child, error) {
	t.forking.Lock()
	defer t.forking.Unlock()
	argv, env, err := t.prepare()
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	stdin, stdout, release, err := t.openFiles()
	t.terminal.resize(t.screen.size)
	t.mu.Unlock()
	defer release()
	if err != nil {
		return nil, err
	}
	ours := syscall.Umask(t.spec.Umask)
	pid, err := t.confinement.forkExec(t, t.spec.Sandbox, t.spec.Shell, argv, &syscall.ProcAttr{
		Dir: t.spec.Record.Dir, Env: env, Files: []uintptr{stdin, stdout, stdout},
		Sys: &syscall.SysProcAttr{Foreground: true, Ctty: t.terminal.slaveFd},
	})
	syscall.Umask(ours)
	t.terminal.ignoreStops()
	if errors.Is(err, syscall.E2BIG) {
		return nil, errors.New("the environment is above the system's limit (128 KB a variable on Linux); pass large data in stdin or a file")
	} else if err != nil {
		return nil, fmt.Errorf("%s could not be started in %s: %w", t.spec.Shell, t.spec.Record.Dir, err)
	}
	t.family = Strays(t.spec.Record)
	t.family.Adopts, t.family.TTY = t.adopts, t.terminal.device
	t.mu.Lock()
	t.jobs.shellGroup = pid
	t.mu.Unlock()
	c := &child{exited: make(chan int, 1), alone: make(chan struct{})}
	go t.reap(c, pid)
	return c, nil
}

func (t *task) prepare() (argv, env []string, err error) {
	t.launch = shell.Launch{
		Shell: shell.Shell(t.spec.Shell), Command: string(t.spec.Command), Overridden: slices.Concat(t.spec.Overridden, t.spec.TerminalVariables),
		Scratch: t.spec.Sandbox.ScratchOr(string(t.dir) + "/shell"), Env: []string{taskVariable + "=" + t.spec.Record.ID}, Startup: t.spec.Startup,
	}
	for _, name := range t.spec.TerminalVariables {
		t.launch.Env = append(t.launch.Env, name+"="+t.terminal.slave.Name())
	}
	for entry := range strings.SplitSeq(string(t.spec.Env), "\x00") {
		if name, _, _ := strings.Cut(entry, "="); name != taskVariable && !slices.Contains(t.spec.TerminalVariables, name) {
			t.launch.Env = append(t.launch.Env, entry)
		}
	}
	if record := t.spec.Record; record.Session != "" {
		session, err := t.spec.Home.Session(record.Project, record.Session)
		if err != nil {
			return nil, nil, err
		}
		t.launch.Session = &session
		// The dumps hold the whole environment. A client's own sandbox has its folder chosen for it.
		if scratch, err := t.folder.VolatileScratch(); err == nil {
			t.launch.Scratch = t.spec.Sandbox.ScratchOr(scratch)
		}
	}
	t.keepFilterInput()
	return t.launch.Prepare()
}

// openFiles returns the shell's descriptors, and a function that closes our
// copies of them. It needs mu held.
func (t *task) openFiles() (stdin, stdout uintptr, release func(), err error) {
	var theirs []int
	release = func() {
		for _, fd := range theirs {
			unix.Close(fd)
		}
	}
	const readEnd, writeEnd = 0, 1
	pipe := func(ourEnd int) (ours int, their uintptr, err error) {
		var ends [2]int
		if err := unix.Pipe(ends[:]); err != nil {
			return 0, 0, err
		}
		unix.CloseOnExec(ends[0]) // Nothing forks meanwhile; see runner.forking.
		unix.CloseOnExec(ends[1])
		theirs = append(theirs, ends[1-ourEnd])
		return ends[ourEnd], uintptr(ends[1-ourEnd]), nil
	}

	stdin, stdout = uintptr(t.terminal.slaveFd), uintptr(t.terminal.slaveFd)
	t.pumps = []*pump{newPump(t, plainSource(t.terminal.master), t.terminal.masterFd)}
	t.input.terminal.file = t.terminal.master
	if !t.spec.Record.PTY {
		var fd int
		if fd, stdout, err = pipe(readEnd); err != nil {
			return 0, 0, release, err
		}
		output, err := pipeSource(fd)
		if err != nil {
			return 0, 0, release, err
		}
		t.pumps = append(t.pumps, newPump(t, output, fd))
	}
	switch {
	case t.spec.Stdin == FromTerminal:
	case t.spec.Stdin == FromInput && len(t.spec.Input) == 0:
		null, err := unix.Open(os.DevNull, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		theirs = append(theirs, null)
		return uintptr(null), stdout, release, err
	default:
		var fd int
		if fd, stdin, err = pipe(writeEnd); err == nil {
			err = unix.SetNonblock(fd, true)
			t.input.openPipe(os.NewFile(uintptr(fd), "pipe"), int(stdin), t.spec)
		}
	}
	return stdin, stdout, release, err
}

// reap waits for the shell and for every orphan that the runner adopts.
func (t *task) reap(c *child, shell int) {
	defer close(c.alone)
	for {
		pid, status, isHelper, err := waitForChild(shell)
		if errors.Is(err, syscall.ECHILD) {
			break
		}
		if pid == shell {
			status = t.confinement.status(status)
		}
		switch {
		case err != nil, isHelper:
		case status.Stopped() && (status.StopSignal() == syscall.SIGTTIN || status.StopSignal() == syscall.SIGTTOU):
			t.mu.Lock()
			t.noteActivity() // The next check gives it the terminal.
			t.mu.Unlock()
		case shell == 0:
			t.noteOrphan(pid, status)
		case pid != shell:
		case status.Exited():
			c.exited <- status.ExitStatus()
			shell = 0
		case status.Signaled():
			c.signaled = true
			c.exited <- 128 + int(status.Signal())
			shell = 0
		case status.StopSignal() == syscall.SIGTSTP:
			// There is no prompt to come back to from Ctrl-Z.
			_ = signalGroup(shell, syscall.SIGCONT)
		}
	}
	for pause := 5 * time.Millisecond; !t.family.Adopts && len(t.family.Members()) > 0; pause = min(2*pause, 500*time.Millisecond) {
		time.Sleep(pause)
	}
}
