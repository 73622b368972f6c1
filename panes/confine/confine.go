// Package confine starts a program inside a sandbox: bubblewrap on Linux,
// sandbox-exec on macOS, or a program that the client supplies.
//
// The sandbox program runs this binary (package entry), which then becomes the real
// program. So the command's environment, which may hold LD_PRELOAD, applies only
// inside. What a command may reach is decided elsewhere, and arrives as a Plan.
package confine

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"cuemux/panes/confine/entry"

	"golang.org/x/sys/unix"
)

// Plan describes a sandbox. Its paths are absolute, and need not exist. Of two
// nested paths, the deeper one decides.
type Plan struct {
	// Program makes the sandbox, and runs with Env.
	Program string   `json:"program"`
	Env     []string `json:"env,omitempty"`
	// ClientArgs, if set, are Program's arguments before the command. The sandbox
	// is then the client's, and Write and the fields after it are not used.
	ClientArgs []string `json:"client_args,omitempty"`
	// Scratch, if set, is where the shell's hook must keep its files, since the
	// client's sandbox cannot be told to allow the usual place.
	Scratch string `json:"scratch,omitempty"`

	// Everything outside Write is read-only.
	Write    []string `json:"write,omitempty"`
	ReadOnly []string `json:"read_only,omitempty"`
	// Reserved are read-only folders that a command may not create either.
	Reserved []string `json:"reserved,omitempty"`
	// Forbidden are files that a command may not leave behind.
	Forbidden []string `json:"forbidden,omitempty"`
	// Hide are files, folders and sockets that cannot be opened at all.
	Hide    []string `json:"hide,omitempty"`
	Network bool     `json:"network,omitempty"`
}

// ScratchOr returns the plan's Scratch, or else the usual folder. The plan may be nil.
func (p *Plan) ScratchOr(usual string) string {
	if p == nil || p.Scratch == "" {
		return usual
	}
	return p.Scratch
}

// Process is what to execute.
type Process struct {
	Path      string
	Argv, Env []string
	// Files are the descriptors, from 0 on.
	Files []uintptr
}

// Sandbox is one use of a plan. It must be closed when nothing runs in it any more.
type Sandbox struct {
	plan Plan
	// entered receives a byte from inside once the sandbox is set up, or is nil.
	entered *os.File
	// passed are the descriptors for the sandbox program, and reserved the locked
	// placeholders of plan.Reserved.
	passed, reserved []*os.File
}

// Wrap returns the process that runs another in the plan's sandbox, in the
// current folder. The command may also write in scratch, and use its terminal.
func Wrap(plan Plan, inner Process, scratch, terminal string) (*Sandbox, Process, error) {
	s := &Sandbox{plan: plan}
	s.plan.Write = append(slices.Clone(plan.Write), scratch)
	outer := Process{Path: plan.Program, Env: slices.Clone(plan.Env), Files: inner.Files}
	for i, variable := range inner.Env {
		if name, value, _ := strings.Cut(variable, "="); value != "" && value == terminal && runtime.GOOS == "linux" {
			variable = name + "=" + terminalInside // such as GPG_TTY
		}
		outer.Env = append(outer.Env, entry.EnvPrefix+strconv.Itoa(i)+"="+variable)
	}
	args, err := s.arguments(terminal)
	if err != nil {
		s.Close()
		return nil, outer, fmt.Errorf("the sandbox cannot be set up: %w", err)
	}
	for _, file := range s.passed {
		outer.Files = append(outer.Files, file.Fd())
	}
	outer.Argv = slices.Concat([]string{plan.Program}, args, []string{entry.Mode, strconv.Itoa(len(s.passed)), inner.Path}, inner.Argv)
	return s, outer, nil
}

// arguments returns the sandbox program's arguments, up to the path of this binary.
func (s *Sandbox) arguments(terminal string) ([]string, error) {
	self, err := os.Executable()
	if err != nil || s.plan.ClientArgs != nil {
		return append(slices.Clone(s.plan.ClientArgs), self), err
	}
	var report *os.File
	if s.entered, report, err = os.Pipe(); err != nil {
		return nil, err
	}
	s.passed = []*os.File{report}
	if runtime.GOOS == "darwin" {
		return append(seatbeltArguments(s.plan, terminal), self), nil
	}
	// By descriptor, this binary is found even if it is hidden or has been replaced.
	binary, err := os.Open("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	s.passed = append(s.passed, binary)
	if err := s.reserve(); err != nil {
		return nil, err
	}
	return append(bubblewrapArguments(s.plan, terminal), "--", "/proc/self/fd/4"), nil
}

// Failed reports, once the process has exited, that the command never started.
// With a client's sandbox that is not known.
func (s *Sandbox) Failed() bool {
	if s.entered == nil {
		return false
	}
	fd := int(s.entered.Fd())
	_ = unix.SetNonblock(fd, true)
	n, _ := unix.Read(fd, make([]byte, 1))
	return n != 1
}

// Close releases the sandbox, and removes what it left in the project.
func (s *Sandbox) Close() {
	for _, file := range append(s.passed, s.entered) {
		_ = file.Close()
	}
	s.release()
}

// Sweep removes the forbidden files that exist, and says so.
func (s *Sandbox) Sweep() (err error) {
	for _, path := range s.plan.Forbidden {
		if os.Remove(path) == nil {
			err = errors.Join(err, fmt.Errorf("%s was removed, since the sandbox does not let a command create it", path))
		}
	}
	return err
}
