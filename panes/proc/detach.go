package proc

import (
	"errors"
	"os"
	"slices"
	"syscall"
)

// StartDetached starts a program that is no descendant of the caller, in a
// session of its own, with /dev/null for input and output.
//
// A caller that adopts orphans must say so. It stops adopting for the millisecond
// in which a shell starts the program and exits.
func StartDetached(argv, env []string, adopts bool) error {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	if adopts {
		setAdoption(false)
		defer setAdoption(true)
	}
	pid, err := syscall.ForkExec("/bin/sh", slices.Concat([]string{"sh", "-c", `"$@" &`, "sh"}, argv), &syscall.ProcAttr{
		Dir: "/", Env: env, Files: []uintptr{null.Fd(), null.Fd(), null.Fd()}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return err
	}
	for { // Any other error means that another goroutine has reaped the shell.
		if _, err := syscall.Wait4(pid, nil, 0, nil); !errors.Is(err, syscall.EINTR) {
			return nil
		}
	}
}
