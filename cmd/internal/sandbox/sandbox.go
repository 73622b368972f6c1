// Package sandbox gives a test, a benchmark or the self-test its own HOME, state folder, project
// folder and tmux server, and removes them with all that runs in them.
package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"cuemux/panes/proc"
)

// Sandbox is a private world for cuemux to run in.
type Sandbox struct {
	// Root holds the others. Bin comes first on PATH.
	Root, Home, State, Work, Bin string
	// Socket is the private tmux server's.
	Socket string
	// Env is the whole environment of what is started; later entries win.
	Env []string
}

// New makes a sandbox. Its path is short, since it holds sockets.
func New() (*Sandbox, error) {
	root, err := os.MkdirTemp("/tmp", "cx")
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, err
	}
	s := &Sandbox{
		Root: root, Home: root + "/home", State: root + "/state", Work: root + "/work", Bin: root + "/bin",
		Socket: root + "/tmux",
	}
	for _, dir := range []string{s.Home, s.Work, s.Bin} {
		if err := os.Mkdir(dir, 0o755); err != nil {
			return nil, err
		}
	}
	locale := "C.UTF-8"
	if runtime.GOOS == "darwin" { // which has had that one only since version 15
		locale = "en_US.UTF-8"
	}
	s.Env = []string{
		"HOME=" + s.Home, "CUEMUX_HOME=" + s.State, "CUEMUX_TMUX_SOCKET=" + s.Socket, "TMUX_TMPDIR=" + root,
		"PATH=" + s.Bin + ":" + os.Getenv("PATH"), "LANG=" + locale, "TERM=xterm-256color", "SHELL=/bin/sh",
		"CUEMUX_ITERM=off",  // on a Mac, the developer's own tabs are not the test's
		"CUEMUX_NOTIFY=off", // nor is their desktop
	}
	return s, nil
}

// Setenv sets a variable for what is started from now on.
func (s *Sandbox) Setenv(name, value string) { s.Env = append(s.Env, name+"="+value) }

// Command prepares a program to run in the project folder.
func (s *Sandbox) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = s.Work, s.Env
	return cmd
}

// TryTmux runs a command on the private tmux server.
func (s *Sandbox) TryTmux(args ...string) (string, error) {
	out, err := s.Command("tmux", append([]string{"-u", "-S", s.Socket}, args...)...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("tmux %q: %w: %s", args, err, out)
	}
	return strings.TrimRight(string(out), "\n"), err
}

// Processes returns what runs in the sandbox: the processes that were started
// with its HOME, which no other process has.
func (s *Sandbox) Processes() []proc.Process {
	all, _ := proc.List()
	var ours []proc.Process
	for _, p := range all {
		if p.State != proc.Zombie && proc.Getenv(p.PID, "HOME") == s.Home {
			ours = append(ours, p)
		}
	}
	return ours
}

// Remove ends the sandbox's processes, one by one, and removes its files.
func (s *Sandbox) Remove() error {
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		isLastTry := time.Now().After(deadline) // not later: a large tree alone can take that long to remove
		left := s.Processes()
		for _, p := range left { // macOS hides the environment of Apple's own programs
			left = append(left, proc.Descendants(p.PID)...)
		}
		for _, p := range left {
			_ = p.Identity().Signal(syscall.SIGKILL)
		}
		err := os.RemoveAll(s.Root)
		if len(left) == 0 && err == nil {
			return nil
		}
		if isLastTry {
			return fmt.Errorf("sandbox %s will not go: processes %v, files %w", s.Root, left, err)
		}
	}
}

// Build builds a program of this module, such as "cmd/cuemux", into dir.
func Build(pkg, dir string) (string, error) {
	path := filepath.Join(dir, filepath.Base(pkg))
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "cuemux/"+pkg)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return path, nil
}

// Menus returns the folder of the npm packages that scripts/test-programs has
// installed. Where it has installed a newer Node too, that comes first on PATH.
func (s *Sandbox) Menus() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", err
	}
	tools := filepath.Join(filepath.Dir(string(module)), ".tools")
	if _, err := os.Stat(tools + "/node/bin/node"); err == nil {
		if err := os.Symlink(tools+"/node/bin/node", s.Bin+"/node"); err != nil {
			return "", err
		}
	}
	_, err = os.Stat(tools + "/menus/node_modules")
	return tools + "/menus/node_modules", err
}
