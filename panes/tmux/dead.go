package tmux

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Before 3.4, a paste into a dead pane crashes the whole tmux server, unless the
// pane's input is off. So on those versions each pane that cuemux keeps after its
// program has ended gets its input switched off.
//
// A hook does that, but is not enough. Where tmux is built with utempter, as on
// Debian, it can miss the death of a program whose terminal closed first.

// closeInputAtDeath sets the hook, for a pane (-p) or its window (-w).
func closeInputAtDeath(scope, pane string) Command {
	closeInput := Command{"if-shell", "-F", "#{m:3.[23]*,#{version}}", "select-pane -d"}
	return Command{"set-hook", scope, "-t", pane, "pane-died", closeInput.quoted()}
}

// pasteCrashes reports whether this process runs in such a version.
func pasteCrashes() bool {
	version := strings.TrimRight(os.Getenv("TERM_PROGRAM_VERSION"), "a")
	return os.Getenv("TERM_PROGRAM") == "tmux" && (version == "3.2" || version == "3.3")
}

// PrepareToDie is the last thing that the program of a kept pane does.
func (s Server) PrepareToDie(pane string) {
	if pasteCrashes() {
		_, _ = s.Run(context.Background(), Command{"select-pane", "-d", "-t", pane})
	}
}

// OutlastProgram is for a pane's process that will exec another program, and so
// cannot call [Server.PrepareToDie]. It keeps the pane's terminal open until tmux
// has seen the death, from a process that is neither a child nor on that terminal.
func OutlastProgram() {
	if self, err := os.Executable(); err == nil && pasteCrashes() {
		holder := exec.Command("/bin/sh", "-c", `"$@" &`, "sh", self, HoldMode)
		holder.Dir, holder.Stdout, holder.SysProcAttr = "/", os.Stdout, &syscall.SysProcAttr{Setsid: true}
		_ = holder.Run()
	}
}

// HoldMode is the argument that makes the binary that process.
const HoldMode = "__hold"

// Hold returns once tmux has closed the terminal on standard output.
func Hold() {
	for hungUp := []unix.PollFd{{Fd: 1, Events: unix.POLLHUP}}; ; {
		if _, err := unix.Poll(hungUp, -1); !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
