// Package hosts tests calls on other machines. A host is a second sandbox, behind
// an sshd on loopback or behind a prefix.
package hosts

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/sandbox"
	"cuemux/panes/proc"
)

func TestMain(m *testing.M) { rig.Main(m) }

// laptop is the machine of the agent and the person.
type laptop struct {
	*rig.Box
	t        *testing.T
	settings string
}

func newLaptop(t *testing.T) *laptop {
	t.Parallel()
	l := &laptop{Box: rig.New(t), t: t}
	l.Setenv("CUEMUX_HOST_TIMEOUT", "600") // a busy machine is no dropped link; tests of silence set their own
	return l
}

// configure adds to the settings file.
func (l *laptop) configure(text string) {
	l.settings += text + "\n"
	l.Settings(l.settings)
}

func (l *laptop) newFarBox() *rig.Box {
	far := rig.New(l.t)
	far.Env = append(far.Env, rig.SharedCopy())
	return far
}

// addByPrefix makes a sandbox a host, with its environment as it is now. The
// prefix ends with these words.
func (l *laptop) addByPrefix(name string, far *rig.Box, words ...string) {
	l.configure(fmt.Sprintf("[hosts.%s]\n%s\ndir = %q", name, rig.PrefixFor(slices.Concat(far.Env, words)), far.Work))
}

func (l *laptop) prefixHost(name string) *rig.Box {
	far := l.newFarBox()
	l.addByPrefix(name, far)
	return far
}

// sshHost is a sandbox behind sshd, and the cable that leads to it.
type sshHost struct {
	*rig.Box
	sshd  rig.SSHD
	cable *cable
}

// sshHost adds the host "build", under one of the destinations of [rig.SSHD].
// Options go at the top of the ssh config.
func (l *laptop) sshHost(destination string, options ...string) sshHost {
	return l.sshHostWith(sandbox.SSHDOptions{}, destination, options...)
}

func (l *laptop) sshHostWith(server sandbox.SSHDOptions, destination string, options ...string) sshHost {
	far := l.newFarBox()
	sshd := far.StartSSHDWith(server)
	c := newCable(l.t, sshd.Port)
	config := fmt.Sprintf("Port %d\n%s\nHost *\nInclude %s\n", c.port(), strings.Join(options, "\n"), sshd.Config)
	if err := l.WrapSSH(l.Write(l.Root+"/ssh_config", config)); err != nil {
		l.t.Fatal(err)
	}
	l.configure(fmt.Sprintf("[hosts.build]\nssh = %q\ndir = %q", destination, far.Work))
	return sshHost{far, sshd, c}
}

var (
	onBuild = rig.Args{"host": "build"}
	// running is for a call that should return once its command has printed a line.
	running = rig.Args{"wait_for": `\n`, "background": true}
)

// cuemux runs a command that must exit so, and returns all that it printed.
func (l *laptop) cuemux(exit int, args ...string) string {
	l.t.Helper()
	var out bytes.Buffer
	cmd := l.Command(l.Cuemux, args...)
	cmd.Stdout, cmd.Stderr = &out, &out
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != exit {
		l.t.Fatalf("cuemux %q: %v, want %d\n%s", args, cmd.ProcessState, exit, &out)
	}
	return out.String()
}

// terminal runs shell code, in which $0 is cuemux, in a pane of the person's.
func (l *laptop) terminal(code string) (pane string) {
	return l.Tmux("new-session", "-d", "-x", "200", "-P", "-F", "#{pane_id}", "sh", "-c", code+`; echo "[exit $?]"; exec cat`, l.Cuemux)
}

func expect(t *testing.T, r rig.Reply, output string, exit int) {
	t.Helper()
	if r.State != "COMPLETED" || r.Output != output || r.Fields["exit"] != strconv.Itoa(exit) {
		t.Errorf("got %s exit=%s %.300q %s, want exit=%d %.300q", r.State, r.Fields["exit"], r.Output, r.Notes, exit, output)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

// gate is shell code that works, without reading input, until the file exists.
func gate(file string) string { return "until [ -e " + file + " ]; do sleep 0.05; done" }

func read(box *rig.Box, name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(box.Work, name)
	}
	text, _ := os.ReadFile(name)
	return string(text)
}

// awaitMark waits until a command has written its "x" to a file.
func awaitMark(t *testing.T, box *rig.Box, name string) {
	t.Helper()
	rig.Eventually(t, func() error {
		if got := read(box, name); !strings.Contains(got, "x") {
			return fmt.Errorf("%s holds %q, without the mark", name, got)
		}
		return nil
	})
}

// linkProcesses returns the far sides that run in a sandbox.
func linkProcesses(box *rig.Box) (links []proc.Identity) {
	for _, p := range box.Processes() {
		if args := proc.Args(p.PID); len(args) == 2 && args[1] == "link" {
			links = append(links, p.Identity())
		}
	}
	return links
}

// inBackground starts a call, and returns a function that waits for its text.
func inBackground(t *testing.T, c *rig.Client, tool string, args rig.Args) func() string {
	done := make(chan string, 1)
	go func() {
		result, err := c.Call(t.Context(), tool, args)
		if err != nil {
			result.Text = err.Error()
		}
		done <- strings.Join(append([]string{result.Text}, result.Extra...), "\n")
	}()
	return func() string { return <-done }
}

func standIn(t *testing.T, box *rig.Box) {
	t.Helper()
	if err := os.Symlink(rig.Program(t, "cmd/dev/standin-agent"), filepath.Join(box.Bin, "claude")); err != nil {
		t.Fatal(err)
	}
}

func allGone(processes []proc.Identity) error {
	if at := slices.IndexFunc(processes, proc.Identity.Alive); at >= 0 {
		return fmt.Errorf("process %d is alive", processes[at].PID)
	}
	return nil
}

// awaitLinks waits until so many connections have been made in all.
func awaitLinks(t *testing.T, far sshHost, count int) {
	t.Helper()
	rig.Eventually(t, func() error {
		if n := far.cable.count(); n < count {
			return fmt.Errorf("%d connections were made, not %d", n, count)
		}
		return nil
	})
}

func holds(text, part string) error {
	if !strings.Contains(text, part) {
		return fmt.Errorf("%q is not in %q", part, text)
	}
	return nil
}

// isListed checks whether zsh_tasks lists a task, as it does until its result has been read.
func isListed(c *rig.Client, host, id string, want bool) error {
	if _, listed := c.Tasks(rig.Args{"host": host})[id]; listed != want {
		return fmt.Errorf("task %s is listed: %v", id, listed)
	}
	return nil
}
