// Package confine starts a program inside a sandbox: bubblewrap on Linux,
// sandbox-exec on macOS, or a program that the client supplies.
//
// The sandbox program runs this binary (package entry), which then starts the real
// program. So the command's environment, which may hold LD_PRELOAD, applies only
// inside. What a command may reach is decided elsewhere, and arrives as a Plan.
//
// On Linux the entry point stays as the command's parent, its keeper, and takes
// orders from the runner:
//
//	runner ─ bwrap ─ keeper ─ shell     in the namespaces of a group (group.go)
//	   └── watches protected files (guard.go), and vets git's config (gitconfig.go)
package confine

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"cuemux/panes/confine/entry"
	"cuemux/panes/confine/gitcheck"
)

// Process is what to execute.
type Process struct {
	Dir, Path string
	Argv, Env []string
	// Files are the descriptors, from 0 on.
	Files []uintptr
}

// Sandbox is one use of a plan. It must be closed when nothing runs in it any more.
type Sandbox struct {
	plan Plan
	// own is this sandbox's folder in plan.Records, or "".
	own string
	// link is the socket to the entry point. It is nil in a client's sandbox.
	link *os.File
	// passed are the descriptors for the sandbox program.
	passed []*os.File
	group  membership
	shared *sharedFolder
	// orders are what the keeper must do before it starts the command.
	orders  []entry.Message
	watcher *watcher
	guarded map[string]mount
	// reported is closed when the entry point has said how the shell ended, or never will.
	reported chan struct{}
	started  bool
	status   *syscall.WaitStatus

	mu       sync.Mutex // guards all below
	closed   bool
	reserved []*os.File // the locked placeholders of plan.Reserved
	configs  []*gitConfig
	// refused describes the command's changes that were reverted.
	refused error
	// breach says why the command had to be ended.
	breach error
}

// Wrap returns the process that runs another in the plan's sandbox. The
// command may also write in scratch, and use its terminal.
// Once that process is started, Attend must be called.
func Wrap(plan Plan, inner Process, scratch, terminal string) (*Sandbox, Process, error) {
	s := &Sandbox{plan: plan, reported: make(chan struct{})}
	s.plan.Write = append(slices.Clone(plan.Write), scratch)
	outer := Process{Path: plan.Program, Env: slices.Clone(plan.Env), Files: inner.Files}
	args, err := s.arguments(terminal)
	if err != nil {
		s.Close()
		return nil, outer, fmt.Errorf("the sandbox cannot be set up: %w", err)
	}
	env := inner.Env
	if s.own != "" {
		env = append(slices.Clone(env), gitcheck.Variable+"="+s.own+"/protected")
	}
	for i, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); value != "" && value == terminal && runtime.GOOS == "linux" {
			variable = name + "=" + terminalInside // such as GPG_TTY
		}
		outer.Env = append(outer.Env, entry.EnvPrefix+strconv.Itoa(i)+"="+variable)
	}
	for _, file := range s.passed {
		outer.Files = append(outer.Files, file.Fd())
	}
	for i, word := range append([]string{inner.Dir, inner.Path}, inner.Argv...) {
		outer.Env = append(outer.Env, entry.WordPrefix+strconv.Itoa(i)+"="+word)
	}
	outer.Argv = append([]string{plan.Program}, args...)
	return s, outer, nil
}

// arguments returns the sandbox program's arguments.
func (s *Sandbox) arguments(terminal string) ([]string, error) {
	self, err := os.Executable()
	if err != nil || s.plan.ClientArgs != nil {
		return append(slices.Clone(s.plan.ClientArgs), self, entry.Mode, entry.Become), err
	}
	var theirs *os.File
	if s.link, theirs, err = newLink(); err != nil {
		return nil, err
	}
	s.passed = []*os.File{theirs}
	if s.plan.Records != "" {
		if s.own, err = os.MkdirTemp(s.plan.Records, "task-"); err != nil {
			return nil, err
		}
	}
	if runtime.GOOS == "linux" {
		return s.bubblewrap(terminal)
	}
	if err := s.share(fewEntries); err != nil {
		return nil, err
	}
	return append(seatbeltArguments(s.plan, terminal), self, entry.Mode, entry.Announce), s.tellGit(mountsOf(s.plan, resolved))
}

// newLink returns the ends of a socket. Closing ours wakes its reader.
func newLink() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	_ = syscall.SetNonblock(ends[0], true)
	return os.NewFile(uintptr(ends[0]), "link"), os.NewFile(uintptr(ends[1]), "link"), nil
}

// tellGit lists the protected paths for package gitcheck.
func (s *Sandbox) tellGit(mounts []mount) error {
	if s.own == "" {
		return nil
	}
	var paths []gitcheck.Path
	for _, m := range mounts {
		switch {
		case m.access == writable || s.shared.isForeign(m.path):
		case m.access == hidden:
			path := gitcheck.Path{Name: m.path, Kind: gitcheck.Hidden}
			if info, err := os.Lstat(m.path); err == nil && info.Mode().IsRegular() {
				path.Stamp = gitcheck.StampOf(info)
			}
			paths = append(paths, path)
		case s.isPlaceholder(m.path):
			paths = append(paths, gitcheck.Path{Name: m.path, Kind: gitcheck.Placeholder})
		default:
			paths = append(paths, gitcheck.Path{Name: m.path, Kind: gitcheck.ReadOnly})
		}
	}
	return gitcheck.WriteList(s.own+"/protected", paths)
}

// Attend looks after the sandbox whose process has been started as pid. It calls
// end if a protected file can no longer be protected.
func (s *Sandbox) Attend(pid int, end func()) {
	for _, file := range s.passed {
		file.Close()
	}
	if s.link == nil {
		close(s.reported)
		return
	}
	program, _ := os.FindProcess(pid) // a handle, so that a reused pid is never killed
	go s.listen(program, end)
	if s.orders != nil {
		go s.guard(end)
	}
}

func (s *Sandbox) listen(program *os.Process, end func()) {
	defer func() { _ = program.Release() }()
	reported := sync.OnceFunc(func() { close(s.reported) })
	defer reported()
	for reports := bufio.NewReader(s.link); ; {
		report, err := entry.Receive(reports)
		if err != nil {
			return
		}
		switch report.Verb {
		case entry.Started:
			s.started = true
		case entry.Unprotected:
			s.giveUp(report.Path, end)
		case entry.Exited:
			number, _ := strconv.Atoi(report.Detail)
			s.status = new(syscall.WaitStatus(number))
			reported()
			_ = program.Kill() // bubblewrap would wait for the keeper, which waits for the shell's daemons
		}
	}
}

// Status returns how the shell ended, given how the sandbox's process did.
func (s *Sandbox) Status(outer syscall.WaitStatus) syscall.WaitStatus {
	if <-s.reported; s.status != nil {
		return *s.status
	}
	return outer
}

// Failed reports, after Status, that the command never started. With a client's
// sandbox that is not known.
func (s *Sandbox) Failed() bool { return s.link != nil && !s.started }

// Breach says why the sandbox had the command ended, or is nil.
func (s *Sandbox) Breach() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.breach
}

// Settle saves what git may write in its config, and removes the forbidden files. Its error
// describes the command's changes that were reverted.
func (s *Sandbox) Settle() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.syncConfigs()
	for _, path := range s.plan.Forbidden {
		if os.Remove(path) == nil {
			s.refused = errors.Join(s.refused, fmt.Errorf("%s was removed, since the sandbox does not let a command create it", path))
		}
	}
	return s.refused
}

// Close releases the sandbox, and removes what it left in the project.
func (s *Sandbox) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.watcher != nil {
		go s.watcher.close() // Closing an inotify instance takes some milliseconds.
	}
	for _, file := range append(s.passed, s.link, s.group.lease) {
		_ = file.Close()
	}
	s.shared.leave()
	s.release()
	for _, c := range s.configs {
		_ = os.Remove(c.copy)
	}
	if s.own != "" {
		_ = os.RemoveAll(s.own)
	}
}
