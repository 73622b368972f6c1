package hosts

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// transport is the local process, ssh or a prefix, that carries a link. Each
// read and write fails once it has made no progress for the timeout.
type transport struct {
	cmd     *exec.Cmd
	in, out *os.File
	lines   lineReader
	stderr  tail
	timeout time.Duration
	// started means that bootstrap.sh has answered.
	started bool
	// wait reaps the process. It is called only at the end, since it holds a thread.
	wait func() error
}

func startTransport(argv []string, timeout time.Duration) (*transport, error) {
	t := &transport{cmd: exec.Command(argv[0], argv[1:]...), timeout: timeout}
	stdin, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	out, stdout, err := os.Pipe()
	if err != nil {
		in.Close()
		return nil, err
	}
	defer stdout.Close()
	t.in, t.out, t.lines.in, t.wait = in, out, bufio.NewReader(t), sync.OnceValue(t.cmd.Wait)
	t.cmd.Stdin, t.cmd.Stdout, t.cmd.Stderr = stdin, stdout, &t.stderr
	// A jump host's ssh does not inherit BatchMode. These keep it from asking its questions in
	// a dialog or in the agent's terminal. OpenSSH before 8.4 knows only the second variable.
	t.cmd.Env = append(os.Environ(), noAskpass, "SSH_ASKPASS=false")
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	t.cmd.WaitDelay = 100 * time.Millisecond // a ControlMaster may keep stderr open
	if err := t.cmd.Start(); err != nil {
		in.Close()
		out.Close()
		return nil, err
	}
	return t, nil
}

func (t *transport) Read(p []byte) (int, error) {
	_ = t.out.SetReadDeadline(time.Now().Add(t.timeout))
	return t.out.Read(p)
}

func (t *transport) Write(p []byte) (written int, err error) {
	for {
		_ = t.in.SetWriteDeadline(time.Now().Add(t.timeout))
		n, err := t.in.Write(p[written:])
		if written += n; n == 0 || !isTimeout(err) {
			return written, err
		}
	}
}

func isTimeout(err error) bool { return errors.Is(err, os.ErrDeadlineExceeded) }

// close ends the process's input, and after the grace the process. SIGTERM comes
// first, since with a prefix such as sudo the process may be the far side itself,
// which then saves its journal.
func (t *transport) close(grace time.Duration) {
	t.in.Close()
	term := time.AfterFunc(grace, func() { _ = t.cmd.Process.Signal(syscall.SIGTERM) })
	kill := time.AfterFunc(grace+2*shutdownTimeout, func() { _ = t.cmd.Process.Kill() })
	_ = t.wait()
	term.Stop()
	kill.Stop()
	t.out.Close()
}

// cannotExecute reports whether sh ended as it does when exec fails.
func (t *transport) cannotExecute() bool {
	t.close(time.Second)
	status := t.cmd.ProcessState.ExitCode()
	return status == 126 || status == 127
}

// endedByItself reports whether the process exited because its input was closed, which proves that
// the host was reached. ssh exits with 255 when it fails, and -1 stands for a signal.
func (t *transport) endedByItself() bool {
	status := t.cmd.ProcessState.ExitCode()
	return status != 255 && status != -1
}

// tail keeps the last 2 KB that were written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const most = 2 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p[max(0, len(p)-most):]...)
	t.text = t.text[max(0, len(t.text)-most):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
