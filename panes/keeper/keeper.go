// Package keeper runs the person's start-up files so that nothing of them outlives
// the server, even one that is killed.
//
// The keeper is this binary, between the server and the login shell. Its standard input is a pipe
// from the server, and when that closes the keeper ends the shell, the shell's jobs, and any
// ssh-agent that they started. Other daemons, such as tmux or gpg-agent, are shared with the
// person's terminals, and stay.
package keeper

import (
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"cuemux/panes/proc"
)

// Mode is the first argument that makes the binary a keeper. The shell's path and arguments follow.
const Mode = "__login"

// Descriptor is passed on to the shell. Start-up files redirect 1 and 2, and those
// that open a descriptor of their own tend to choose 3 or 9.
const Descriptor = 7

// bashDescriptor is the same pipe for bash, whose version 3.2 closes 3 to 19 in an interactive login
// shell. sh cannot name a descriptor above 9.
const bashDescriptor = 27

// mark is how the shell's descendants are found where orphans cannot be adopted.
const mark = "CUEMUX_LOGIN_KEEPER"

// Main runs the shell. It closes its standard output when the shell has exited, and returns when
// nothing is left to end.
func Main(argv []string) int {
	self, err := proc.Get(os.Getpid())
	null, nullErr := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil || nullErr != nil || len(argv) == 0 {
		return 2
	}
	family := proc.Family{Root: self.Identity(), Adopts: proc.AdoptOrphans(), Variable: mark, Values: []string{strconv.Itoa(self.PID)}}
	passed := os.NewFile(Descriptor, "passed")
	files := make([]*os.File, bashDescriptor+1)
	files[0], files[1], files[2], files[Descriptor], files[bashDescriptor] = null, null, null, passed, passed
	shell, err := os.StartProcess(argv[0], argv, &os.ProcAttr{
		Env: append(os.Environ(), mark+"="+family.Values[0]), Files: files, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return 1
	}
	passed.Close()
	var jobs atomic.Pointer[[]proc.Identity]
	jobs.Store(new([]proc.Identity))
	kept := func() []proc.Process {
		return slices.DeleteFunc(append(family.Members(), withDescendants(*jobs.Load())...), func(p proc.Process) bool {
			session, _ := unix.Getsid(p.PID)
			return session != shell.Pid && p.Name != "ssh-agent"
		})
	}
	over := make(chan struct{}, 2)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		over <- struct{}{}
	}()
	go func() {
		for exited := false; ; {
			pid, err := syscall.Wait4(-1, nil, 0, nil)
			if pid == shell.Pid {
				if exited = true; !family.Adopts {
					jobs.Store(new(inSession(shell.Pid)))
				}
				os.Stdout.Close()
			}
			if exited && len(kept()) == 0 {
				over <- struct{}{}
			} else if !errors.Is(err, syscall.ECHILD) {
				continue
			}
			return
		}
	}()
	<-over
	end(kept)
	return 0
}

// end repeats, since a start-up file that loops may have forked again meanwhile.
func end(kept func() []proc.Process) {
	signalled := map[proc.Identity]bool{}
	for found := true; found; {
		found = false
		for _, p := range kept() {
			if id := p.Identity(); !signalled[id] {
				signal := syscall.SIGKILL // an interactive shell ignores the others
				if p.Name == "ssh-agent" {
					signal = syscall.SIGTERM // so that it removes its socket
				}
				_ = id.Signal(signal)
				signalled[id], found = true, true
			}
		}
	}
}

// inSession lists the jobs that a shell has just left. On macOS they become launchd's, and Apple's
// own programs hide their environment with the mark. Later, the id could be another session's.
func inSession(id int) (jobs []proc.Identity) {
	all, _ := proc.List()
	for _, p := range all {
		if session, _ := unix.Getsid(p.PID); session == id {
			jobs = append(jobs, p.Identity())
		}
	}
	return jobs
}

func withDescendants(jobs []proc.Identity) (live []proc.Process) {
	for _, job := range jobs {
		if p, err := proc.Get(job.PID); err == nil && job.Alive() {
			live = append(append(live, p), proc.Descendants(p.PID)...)
		}
	}
	return live
}
