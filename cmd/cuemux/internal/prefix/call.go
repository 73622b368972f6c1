package prefix

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/panes/proc"
	"cuemux/panes/runner"
	"cuemux/panes/shell"
	"cuemux/store"
)

// Mode is the first argument with which the wrapper starts the binary.
const Mode = "__shell"

// The wrapper passes the script in variables, so that `pgrep -f` does not match this process.
const scriptVariable, ownVariable = "CUEMUX_SCRIPT", "CUEMUX_OWN_PREFIX"

// If the command lists processes, the script is only evaluateHidden, and the real one is in
// hiddenVariable. That keeps the command's text out of its own shell's arguments too.
const hiddenVariable, evaluateHidden = "__0", `eval "unset __0;$__0"`

// Our standard output is a pipe to the wrapper. Claude Code's output and error are these descriptors.
const stdoutFD, stderrFD = 3, 4

// refusedStatus means that a rule forbids the command, and unfinishedStatus that it has not
// ended: it waits at a question, or its runner was lost.
const refusedStatus, unfinishedStatus = 126, 125

// How long a server may take over each step. The last two can include a checkpoint.
const (
	ackTime   = 2 * time.Second  // to show that it is alive
	offerTime = time.Minute      // to start the task
	notesTime = 15 * time.Second // to give the notes after the output
)

// Call is one run of the wrapper.
type Call struct {
	// ClaudePID is the process that started the wrapper.
	ClaudePID int

	request Request
	home    store.Home
	out     output
}

// ThisCall returns what the wrapper has passed, or nil if the text is to run in place.
var ThisCall = sync.OnceValue(newCall)

func newCall() *Call {
	runner.WarmUp()
	text, own := os.Getenv(scriptVariable), os.Getenv(ownVariable)
	_, _ = os.Unsetenv(scriptVariable), os.Unsetenv(ownVariable)
	script, known := parseScript(text)
	if text == evaluateHidden {
		script, known = parseScript(os.Getenv(hiddenVariable))
	}
	program := os.Getenv("SHELL") // Claude Code sets it to the shell that it has chosen
	dir, err := os.Getwd()
	if !known || err != nil || !filepath.IsAbs(program) || shell.Shell(program).Dialect() == "sh" {
		return nil
	}
	if own != "" {
		text = own + " " + shell.Quote(text)
	}
	if limit := fileLimit(); limit > 0 { // the task would get tmux's
		text = fmt.Sprintf("ulimit -S -n %d 2>/dev/null; %s", limit, text)
	}
	umask := syscall.Umask(0)
	syscall.Umask(umask)
	syscall.CloseOnExec(stdoutFD)
	syscall.CloseOnExec(stderrFD)
	c := &Call{ClaudePID: claudePID(), out: output{stdout: os.NewFile(stdoutFD, "stdout"), stderr: os.NewFile(stderrFD, "stderr")}}
	c.request = Request{
		Command: script.command, Script: []byte(text), Shell: program, Dir: []byte(dir),
		Env: []byte(strings.Join(os.Environ(), "\x00")), Umask: umask, KeepsStdin: script.keepsStdin,
		Confined: os.Getenv("SANDBOX_RUNTIME") != "" || !seesClaude(c.ClaudePID),
	}
	go exitWithWrapper()
	return c
}

func claudePID() int {
	if pid, err := strconv.Atoi(os.Getenv("CLAUDE_PID")); err == nil {
		return pid
	}
	wrapper, _ := proc.Get(os.Getppid())
	return wrapper.Parent
}

// exitWithWrapper ends this process, and with it the task, when the wrapper dies.
// That closes the other end of our standard output.
func exitWithWrapper() {
	for {
		ends := []unix.PollFd{{Fd: 1, Events: unix.POLLHUP}}
		if _, err := unix.Poll(ends, -1); err == nil && ends[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			os.Exit(unfinishedStatus)
		} else if !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

// ThroughServer has Claude Code's server start the task, and returns this process's status.
// It reports false if no server answered: nothing has run then.
func (c *Call) ThroughServer(home store.Home) (status int, answered bool) {
	socket, err := os.Readlink(linkPath(home, c.ClaudePID))
	if err != nil || c.request.Confined {
		return 0, false
	}
	conn, err := runner.Dial(socket)
	if err != nil {
		return 0, false
	}
	c.home = home
	return c.ask(conn)
}

// Alone starts the task from this process.
func (c *Call) Alone(home store.Home, start Starter) int {
	c.home = home
	ours, theirs := net.Pipe()
	go serve(theirs, start, false)
	status, _ := c.ask(ours)
	return status
}

func (c *Call) ask(conn net.Conn) (status int, answered bool) {
	defer conn.Close()
	server := newLine(conn)
	_ = server.SetDeadline(time.Now().Add(ackTime))
	if server.send(message{Request: &c.request}) != nil {
		return 0, false
	}
	if _, err := server.receive(); err != nil {
		return 0, false
	}
	_ = server.SetDeadline(time.Now().Add(offerTime))
	m, err := server.receive()
	switch {
	case err != nil:
		return 0, false // if the server did start a task, that is never tied, and so never runs
	case m.Offer.Refusal != "":
		return c.refuse(m.Offer.Refusal), true
	case m.Offer.Task.Task == "":
		return 0, true
	}
	return c.run(m.Offer, server), true
}

// refuse keeps the command from running, and returns this process's status.
func (c *Call) refuse(why string) int {
	claim()
	c.out.say("cuemux: " + why)
	return refusedStatus
}

// claim tells the wrapper not to run the command, and disclaim takes that back.
func claim()    { _, _ = os.Stdout.WriteString("claimed") }
func disclaim() { _, _ = os.Stdout.WriteString(", but not run") }

func (c *Call) run(offer Offer, server line) int {
	claim()
	tie, err := offer.Task.Tie(context.Background())
	if err != nil && offer.Guarded {
		c.out.say(fmt.Sprintf("cuemux: a rule asks for approval, and the task that would ask for it failed: %v; nothing was run", err))
		return refusedStatus
	} else if err != nil {
		disclaim()
		return 0
	}
	if c.request.KeepsStdin {
		go feed(offer.Task)
	}
	status := c.relay(tie, offer, server)
	c.leavePostscript(status)
	return status
}
