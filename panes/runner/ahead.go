package runner

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"

	"cuemux/panes/giteditor"
	"cuemux/panes/shell"
	"cuemux/store"
)

// waitingShell was started for a command like the server's last, and has not been given one.
// A command that it does not fit gets a shell of its own, as if there were none.
type waitingShell struct {
	ahead shell.Ahead
	umask int
	pid   int
	// code is where it reads what to do. Once that is closed with nothing written, it ends.
	code   int
	output source
	// outputFd is the descriptor of output's pipe.
	outputFd int
}

// Likeness returns as much of a spec as a runner needs to start a shell ahead of a command like
// it. It is nil for a spec that is no pattern for others.
func (s Spec) Likeness() *Spec {
	if !s.hasUsualFiles() || len(s.Overridden) > 0 || s.Record.Session != "" || s.Startup.Verbatim || !s.Startup.Globstar {
		return nil
	}
	return &Spec{Shell: s.Shell, Env: s.Env, Umask: s.Umask, TerminalVariables: s.TerminalVariables, Startup: shell.Startup{Globstar: true}}
}

// hasUsualFiles reports whether the shell reads the terminal and writes to a pipe, outside any sandbox.
func (s Spec) hasUsualFiles() bool {
	return s.Stdin == FromTerminal && !s.Record.PTY && s.Sandbox == nil
}

// Expect has an idle runner start a shell for a spec like this one. The runner does not answer.
func (c *Control) Expect(likeness *Spec) {
	if likeness != nil {
		_ = c.sendInTime(message{Expect: likeness}) // Start finds out that it has gone.
	}
}

const aheadPrefix = "runner-"

// nameAhead stands for a task's id in the environment with which a waiting shell was started, which
// is all that other processes can see of it and of its subshells.
func nameAhead(runner store.Runner) string {
	return fmt.Sprintf("%s%d-%d", aheadPrefix, runner.Process.PID, runner.Process.Started)
}

func (r *runner) lateVariables() map[string]string {
	return map[string]string{taskVariable: nameAhead(r.self), giteditor.SetupVariable: ""}
}

// startAhead starts a waiting shell if it can, in place of any earlier one. The shell reads its code
// through /dev/fd, and an unused one is reaped as an orphan is.
func (r *runner) startAhead(likeness Spec) {
	if old := r.waiting; old != nil {
		r.waiting = nil
		old.close()
		_ = syscall.Kill(old.pid, syscall.SIGKILL)
		_, _ = syscall.Wait4(old.pid, nil, 0, nil) // or else the next task reaps it
	}
	launch := r.newLaunch(likeness)
	ahead, possible := launch.Ahead(r.lateVariables())
	if !possible || !r.adopts || unix.Access("/dev/fd/0", unix.F_OK) != nil {
		return
	}
	r.forking.Lock()
	defer r.forking.Unlock()
	code, err := newPipe()
	if err != nil {
		return
	}
	defer unix.Close(code[readEnd])
	output, err := newPipe()
	if err != nil {
		unix.Close(code[writeEnd])
		return
	}
	defer unix.Close(output[writeEnd])
	w := &waitingShell{ahead: ahead, umask: likeness.Umask, code: code[writeEnd], outputFd: output[readEnd]}
	if w.output, err = pipeSource(w.outputFd); err != nil {
		unix.Close(w.code)
		return
	}
	ours := syscall.Umask(w.umask)
	w.pid, err = syscall.ForkExec(string(ahead.Shell), ahead.Argv, &syscall.ProcAttr{
		Dir: "/", Env: ahead.Env, Sys: &syscall.SysProcAttr{Setpgid: true},
		Files: []uintptr{uintptr(r.terminal.slaveFd), uintptr(output[writeEnd]), uintptr(output[writeEnd]), uintptr(code[readEnd])},
	})
	syscall.Umask(ours)
	if err != nil {
		w.close()
		return
	}
	r.waiting = w
}

func (w *waitingShell) close() {
	unix.Close(w.code)
	w.output.close()
}

// useWaitingShell gives the prepared launch to the waiting shell, and returns its pid. It returns 0
// if there is none that fits. The task then reaps that shell with its own.
func (t *task) useWaitingShell() (pid int) {
	w := t.waiting
	if t.waiting = nil; w == nil {
		return 0
	}
	if code, fits := t.codeFor(w); fits && t.terminal.setForeground(w.pid) {
		// A write this short is whole, or fails because somebody has killed the shell.
		if _, err := unix.Write(w.code, []byte(code)); err == nil {
			unix.Close(w.code)
			t.mu.Lock()
			defer t.mu.Unlock()
			t.useTerminal()
			t.pumps = append(t.pumps, newPump(t, w.output, w.outputFd))
			return w.pid
		}
	}
	w.close()
	return 0
}

func (t *task) codeFor(w *waitingShell) (code string, fits bool) {
	late := t.lateVariables()
	if code, fits = t.launch.Code(t.spec.Record.Dir, late); !fits || !t.spec.hasUsualFiles() || t.spec.Umask != w.umask {
		return "", false
	}
	ahead, possible := t.launch.Ahead(late)
	// A folder that cannot be entered gets its error from the usual start.
	return code, possible && ahead.Equal(w.ahead) && unix.Access(t.spec.Record.Dir, unix.X_OK) == nil
}
