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
	return proc.Family{Root: proc.Identity(record.Runner.Process), Variable: taskVariable, Values: []string{record.ID, nameAhead(record.Runner)}}
}

// TaskOf returns the id of the task that started a process, or "" if its environment names none.
// waits says that it is only a shell that an idle runner has started ahead.
func TaskOf(home store.Home, pid int) (id string, waits bool) {
	if id = proc.Getenv(pid, taskVariable); !strings.HasPrefix(id, aheadPrefix) {
		return id, false
	}
	for _, task := range home.AllLive() {
		if record, err := task.Record(); err == nil && nameAhead(record.Runner) == id {
			return task.ID, false
		}
	}
	folder, _ := os.Readlink(proc.Folder(pid))
	return "", folder == "/" || folder == ""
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
	t.terminal.resize(t.screen.size)
	t.mu.Unlock()
	pid := t.useWaitingShell()
	if pid == 0 {
		pid, err = t.forkShell(argv, env)
	}
	if t.terminal.ignoreStops(); err != nil {
		return nil, err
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

func (t *task) forkShell(argv, env []string) (pid int, err error) {
	t.mu.Lock()
	stdin, stdout, release, err := t.openFiles()
	t.mu.Unlock()
	defer release()
	if err != nil {
		return 0, err
	}
	ours := syscall.Umask(t.spec.Umask)
	pid, err = t.confinement.forkExec(t, t.spec.Sandbox, t.spec.Shell, argv, &syscall.ProcAttr{
		Dir: t.spec.Record.Dir, Env: env, Files: []uintptr{stdin, stdout, stdout},
		Sys: &syscall.SysProcAttr{Foreground: true, Ctty: t.terminal.slaveFd},
	})
	syscall.Umask(ours)
	if errors.Is(err, syscall.E2BIG) {
		return 0, errors.New("the environment is above the system's limit (128 KB a variable on Linux); pass large data in stdin or a file")
	} else if err != nil {
		return 0, fmt.Errorf("%s could not be started in %s: %w", t.spec.Shell, t.spec.Record.Dir, err)
	}
	return pid, nil
}

func (r *runner) newLaunch(spec Spec) shell.Launch {
	launch := shell.Launch{
		Shell: shell.Shell(spec.Shell), Command: string(spec.Command), Overridden: slices.Concat(spec.Overridden, spec.TerminalVariables),
		Scratch: spec.Sandbox.ScratchOr(string(r.dir) + "/shell"), Env: []string{taskVariable + "=" + spec.Record.ID}, Startup: spec.Startup,
	}
	for _, name := range spec.TerminalVariables {
		launch.Env = append(launch.Env, name+"="+r.terminal.slave.Name())
	}
	for entry := range strings.SplitSeq(string(spec.Env), "\x00") {
		if name, _, _ := strings.Cut(entry, "="); name != taskVariable && !slices.Contains(spec.TerminalVariables, name) {
			launch.Env = append(launch.Env, entry)
		}
	}
	return launch
}

func (t *task) prepare() (argv, env []string, err error) {
	t.launch = t.newLaunch(t.spec)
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

// The ends of a pipe.
const readEnd, writeEnd = 0, 1

// newPipe needs runner.forking held, so that nothing inherits its ends.
func newPipe() (ends [2]int, err error) {
	if err = unix.Pipe(ends[:]); err == nil {
		unix.CloseOnExec(ends[readEnd])
		unix.CloseOnExec(ends[writeEnd])
	}
	return ends, err
}

// useTerminal connects the task to the runner's terminal. It needs mu held.
func (t *task) useTerminal() {
	t.pumps = []*pump{newPump(t, plainSource(t.terminal.master), t.terminal.masterFd)}
	t.input.terminal.file = t.terminal.master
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
	pipe := func(ourEnd int) (ours int, their uintptr, err error) {
		ends, err := newPipe()
		if err != nil {
			return 0, 0, err
		}
		theirs = append(theirs, ends[1-ourEnd])
		return ends[ourEnd], uintptr(ends[1-ourEnd]), nil
	}

	stdin, stdout = uintptr(t.terminal.slaveFd), uintptr(t.terminal.slaveFd)
	t.useTerminal()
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
