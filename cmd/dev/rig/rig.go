// Package rig is the harness of the end-to-end tests, which drive the built
// binary against real tmux and real programs.
//
// A test package calls [Main] from TestMain, and each test calls [New]. Two
// variables let CI run the same tests in other conditions:
//
//	CUEMUX_TEST_BIN      a folder of built programs; only those that it lacks are built
//	CUEMUX_TEST_HOSTILE  if set, every sandbox gets an awkward tmux.conf
//
// A data race in a program built with -race fails the test that ran it.
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"cuemux/cmd/internal/sandbox"
)

// patience is how long a condition may take. It is never waited out in a test
// that passes, so it is generous.
const patience = 60 * time.Second

var (
	binDir   string
	programs sync.Map // package to func() (string, error)
)

// Main runs a package's tests and removes the programs built for them.
func Main(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("/tmp", "cxbin"); err == nil {
		err = os.Chmod(binDir, 0o755)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	_ = os.RemoveAll(binDir)
	os.Exit(status)
}

// Program builds a program of this module, such as "cmd/cuemux", once.
func Program(t testing.TB, pkg string) string {
	t.Helper()
	if dir := os.Getenv("CUEMUX_TEST_BIN"); dir != "" {
		if path, err := exec.LookPath(filepath.Join(dir, filepath.Base(pkg))); err == nil {
			return path
		}
	}
	build, _ := programs.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return sandbox.Build(pkg, binDir) }))
	path, err := build.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Need returns the path of a program. A missing one fails the test: none is skipped.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Fatalf("this test needs %s; `make test` installs it", program)
	}
	return path
}

// Box is one test's sandbox.
type Box struct {
	*sandbox.Sandbox
	// Cuemux is the path of the binary under test.
	Cuemux string
	t      testing.TB
}

// New makes a sandbox that lasts until the test ends.
func New(t testing.TB) *Box {
	t.Helper()
	binary := Program(t, "cmd/cuemux")
	s, err := sandbox.New()
	if err != nil {
		t.Fatal(err)
	}
	s.Setenv("GORACE", "atexit_sleep_ms=0 log_path="+s.Root+"/race")
	t.Cleanup(func() {
		races, _ := filepath.Glob(s.Root + "/race.*")
		for _, path := range races {
			report, _ := os.ReadFile(path)
			t.Errorf("%s", report)
		}
		if err := s.Remove(); err != nil {
			t.Error(err)
		}
	})
	box := &Box{Sandbox: s, Cuemux: binary, t: t}
	if os.Getenv("CUEMUX_TEST_HOSTILE") != "" {
		box.Write(s.Home+"/.tmux.conf", awkwardTmuxConf)
	}
	return box
}

// OnBothBackends runs a test in parallel on tmux and on the direct pty.
func OnBothBackends(t *testing.T, test func(t *testing.T, box *Box)) {
	t.Parallel()
	for _, backend := range []string{"tmux", "pty"} {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			box := New(t)
			box.Setenv("CUEMUX_BACKEND", backend)
			test(t, box)
		})
	}
}

// Tmux runs a command on the private tmux server and returns what it printed.
func (b *Box) Tmux(args ...string) string {
	b.t.Helper()
	out, err := b.TryTmux(args...)
	if err != nil {
		b.t.Fatal(err)
	}
	return out
}

// Write writes an executable file; a relative path is in the project folder.
func (b *Box) Write(path, content string) string {
	b.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(b.Work, path)
	}
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		// A child forked meanwhile would hold it open for writing, so that it could not be run.
		syscall.ForkLock.RLock()
		err = os.WriteFile(path, []byte(content), 0o755)
		syscall.ForkLock.RUnlock()
	}
	if err != nil {
		b.t.Fatal(err)
	}
	return path
}

var rowPadding = regexp.MustCompile(` +\n`)

// Screen returns what a pane shows, without the padding that tmux 3.2a adds.
func (b *Box) Screen(pane string) string {
	screen, _ := b.TryTmux("capture-pane", "-p", "-J", "-t", pane)
	return rowPadding.ReplaceAllString(screen, "\n")
}

// WaitForScreen waits until a pane shows text, and returns its screen.
func (b *Box) WaitForScreen(pane, text string) (screen string) {
	b.t.Helper()
	Eventually(b.t, func() error {
		if screen = b.Screen(pane); !strings.Contains(screen, text) {
			return fmt.Errorf("pane %s does not show %q:\n%s", pane, text, screen)
		}
		return nil
	})
	return screen
}

// Eventually waits until check returns nil, or fails with its last error.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("still not so after %s: %v", patience, err)
		}
		time.Sleep(pause)
	}
}
