package runner

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// terminal is the inner pty: the controlling terminal of the runner's session.
// The runner holds both ends, so it survives whatever a command closes.
type terminal struct {
	// master does not block, so a deadline can wake its reader. Fd would undo
	// that; use masterFd.
	master   *os.File
	masterFd int
	slave    *os.File
	slaveFd  int
	// device is the terminal's number in the process table.
	device  uint64
	initial unix.Termios
	// stops catches SIGTTOU while a shell is being started; see ignoreStops.
	stops chan os.Signal
}

func openTerminal() (*terminal, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer master.Close()
	t := &terminal{slave: slave, slaveFd: int(slave.Fd()), stops: make(chan os.Signal, 1)}
	if t.masterFd, err = unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0); err != nil {
		return nil, err
	}
	err = errors.Join(unix.SetNonblock(t.masterFd, true), unix.IoctlSetInt(t.slaveFd, unix.TIOCSCTTY, 0))
	t.master = os.NewFile(uintptr(t.masterFd), "terminal")
	t.initial = t.modes()
	t.initial.Iflag |= unix.IUTF8
	// Nobody could tell a command frozen by a stray Ctrl-S from a slow one.
	t.initial.Iflag &^= unix.IXON
	disableExtraKeys(&t.initial)
	return t, err
}

// reset readies the terminal for a new shell, with the runner in its foreground.
func (t *terminal) reset() {
	t.ignoreStops()
	t.setForeground(os.Getpid())
	_ = unix.SetNonblock(t.slaveFd, false)
	t.setModes(t.initial)
	discardInput(t.slaveFd)
	signal.Notify(t.stops, syscall.SIGTTOU)
}

// ignoreStops lets the runner set modes from the background, which takes ignoring
// SIGTTOU. It must follow the shell's start, or the shell would inherit that.
func (t *terminal) ignoreStops() { signal.Ignore(syscall.SIGTTOU) }

// foreground returns the process group that gets the terminal's input, or 0.
func (t *terminal) foreground() int {
	group, _ := unix.IoctlGetInt(t.masterFd, unix.TIOCGPGRP)
	return int(int32(group))
}

// setForeground fails for a group that has ended or is in another session.
func (t *terminal) setForeground(group int) (done bool) {
	return unix.IoctlSetPointerInt(t.slaveFd, unix.TIOCSPGRP, group) == nil
}

// inSession reports whether a group's leader runs on this terminal.
func (t *terminal) inSession(group int) bool {
	session, err := unix.Getsid(group)
	return group > 1 && err == nil && session == os.Getpid()
}

func (t *terminal) modes() unix.Termios {
	if modes, err := unix.IoctlGetTermios(t.masterFd, getModes); err == nil {
		return *modes
	}
	return t.initial
}

// setModes goes through the slave: on the master, macOS drops unread output.
func (t *terminal) setModes(modes unix.Termios) {
	_ = unix.IoctlSetTermios(t.slaveFd, setModes, &modes)
}

func (t *terminal) resize(size Size) {
	_ = unix.IoctlSetWinsize(t.masterFd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(size.Columns), Row: uint16(size.Rows)})
}
