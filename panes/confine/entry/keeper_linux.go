package entry

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"unsafe"
)

// keep is the parent of the command. The kernel gives an orphan only to an
// ancestor in its own pid namespace, so without a keeper a task's daemons would
// pass to the group's holder and out of the runner's sight. The keeper alone has
// the right to mount, with which it protects a file again after a rename.
func keep(path string, argv, env []string) error {
	const setChildSubreaper = 36
	setName()
	// The command must not trace the thread that drops its capabilities in order to start it.
	if err := errors.Join(prctl(syscall.PR_SET_DUMPABLE, 0), prctl(setChildSubreaper, 1)); err != nil {
		return err
	}
	for fd := LinkFd; fd <= NetworkFd; fd++ {
		syscall.CloseOnExec(fd)
	}
	link := os.NewFile(LinkFd, "link")
	orders := bufio.NewReader(link)
	joins := false
	for started := false; !started; {
		order, err := Receive(orders)
		switch {
		case err != nil:
			return err
		case order.Verb == Start:
			started = true
		case order.Verb == JoinNetwork:
			joins = true
		default:
			if err := mount(order); err != nil {
				return fmt.Errorf("%s cannot be protected: %w", order.Path, err)
			}
		}
	}
	go obey(orders, link)

	runtime.LockOSThread() // namespaces and capabilities belong to a thread
	if joins {
		if _, _, errno := syscall.RawSyscall(sysSetns, NetworkFd, syscall.CLONE_NEWNET, 0); errno != 0 {
			return fmt.Errorf("the network cannot be left: %w", errno)
		}
	}
	shell, err := startWithoutRights(path, argv, env)
	if err != nil {
		return err
	}
	_ = Message{Verb: Started}.Send(link)
	// Close our copies, so that a pipe ends when the command closes its own.
	for fd := range 3 {
		syscall.Close(fd)
	}
	reap(shell, link)
	return nil
}

func obey(orders *bufio.Reader, link *os.File) {
	for {
		order, err := Receive(orders)
		if err != nil {
			return
		}
		if err := mount(order); err != nil {
			_ = Message{Verb: Unprotected, Path: order.Path, Detail: err.Error()}.Send(link)
		}
	}
}

// startWithoutRights starts the command in a foreground group of its own. Ctrl-C
// must reach it and not bubblewrap, and an interactive shell needs a group whose
// leader is in its pid namespace.
func startWithoutRights(path string, argv, env []string) (pid int, err error) {
	// Bubblewrap has set no_new_privs, so that not even root gets these back.
	header, none := [2]uint32{capabilityVersion}, [6]uint32{}
	if _, _, errno := syscall.RawSyscall(syscall.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&none)), 0); errno != 0 {
		return 0, errno
	}
	// Signals are caught and not ignored, because the command would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT)
	attr := &syscall.ProcAttr{Env: env, Files: []uintptr{0, 1, 2}}
	if tty, err := syscall.Open("/dev/tty", syscall.O_RDWR|syscall.O_CLOEXEC, 0); err == nil {
		defer syscall.Close(tty)
		attr.Sys = &syscall.SysProcAttr{Foreground: true, Ctty: tty}
	}
	return syscall.ForkExec(path, argv, attr)
}

const capabilityVersion = 0x20080522

// reap waits for every descendant, and reports the shell's end.
func reap(shell int, link *os.File) {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case errors.Is(err, syscall.ECHILD):
			return
		case pid == shell:
			_ = Message{Verb: Exited, Detail: strconv.Itoa(int(status))}.Send(link)
		}
	}
}

// hold is the first process of a group's pid namespace, which ends with it. It
// stays for as long as a server or a runner has a shared lock on the lease.
func hold() int {
	setName()
	signal.Ignore(syscall.SIGCHLD, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT)
	report := Message{Verb: Started}
	if err := mount(Message{Verb: Protect, Path: "/proc", Detail: "/proc"}); err != nil {
		report.Detail = err.Error()
	}
	link := os.NewFile(LinkFd, "link")
	_ = report.Send(link)
	link.Close()
	for errors.Is(syscall.Flock(leaseFd, syscall.LOCK_EX), syscall.EINTR) {
		continue
	}
	_ = syscall.Ftruncate(leaseFd, 0) // so that nobody joins a group that is about to end
	return 0
}

// setName must be called on the main thread, as it is during initialisation.
func setName() {
	name := []byte(Name + "\x00")
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_NAME, uintptr(unsafe.Pointer(&name[0])), 0)
}

func prctl(option, value uintptr) error {
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, option, value, 0, 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
