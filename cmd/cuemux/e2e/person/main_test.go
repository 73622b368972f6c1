// Package person tests what a person types and sees: the command line, the
// dashboard and the attached view, in real terminals.
package person

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/tmux"
)

func TestMain(m *testing.M) { rig.Main(m) }

const dashboard = "cuemux-work:dashboard"

// gate is shell code that works, without reading input, until the file exists.
func gate(file string) string { return "until [ -e " + file + " ]; do sleep 0.05; done" }

// running is for a call that should return once its command has printed a line.
var running = rig.Args{"wait_for": `\n`, "background": true}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// cuemux runs a command that must exit so, and returns its output, or if that is
// not 0, its complaint.
func cuemux(t *testing.T, box *rig.Box, exit int, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := box.Command(box.Cuemux, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != exit {
		t.Fatalf("cuemux %q: %v, want %d\n%s%s", args, cmd.ProcessState, exit, &stdout, &stderr)
	}
	if exit != 0 {
		return stderr.String()
	}
	return stdout.String()
}

// standIn puts the stand-in agent on PATH as claude.
func standIn(t *testing.T, box *rig.Box) {
	t.Helper()
	if err := os.Symlink(rig.Program(t, "cmd/dev/standin-agent"), filepath.Join(box.Bin, "claude")); err != nil {
		t.Fatal(err)
	}
}

// terminal is a person's terminal, played by a tmux server of its own.
type terminal struct {
	t      *testing.T
	server tmux.Server
}

// openTerminal runs shell code, in which $0 is cuemux, and then shows its exit status.
func openTerminal(t *testing.T, box *rig.Box, columns, rows int, code string) terminal {
	t.Helper()
	dir, err := os.MkdirTemp(box.Root, "t")
	if err != nil {
		t.Fatal(err)
	}
	term := terminal{t, tmux.Server{Socket: dir + "/s"}}
	args := term.server.Args(
		tmux.Command{"new-session", "-d", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows),
			"sh", "-c", "unset TMUX TMUX_PANE; " + code + `; echo "[exit $?]"; exec cat`, box.Cuemux},
		tmux.Command{"set-option", "-g", "status", "off"}, tmux.Command{"resize-window", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows)})
	if out, err := box.Command("tmux", append([]string{"-f", os.DevNull}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return term
}

func (term terminal) tmux(command ...string) string {
	term.t.Helper()
	out, err := term.server.Run(term.t.Context(), command)
	if err != nil {
		term.t.Fatal(err)
	}
	return out
}

func (term terminal) press(keys ...string) {
	term.t.Helper()
	term.tmux(append([]string{"send-keys"}, keys...)...)
}

// prefix is the key before tmux's own, which a tmux.conf may change.
func prefix(box *rig.Box) string { return box.Tmux("show-options", "-gv", "prefix") }

// windowKey selects the session's nth window, wherever the numbers start.
func windowKey(box *rig.Box, n int) string {
	return strings.Fields(box.Tmux("list-windows", "-t", "cuemux-work:", "-F", "#I"))[n]
}

// shows waits until the screen matches every pattern, and returns it.
func (term terminal) shows(patterns ...string) (screen string) {
	term.t.Helper()
	rig.Eventually(term.t, func() error {
		screen, _ = term.server.Run(term.t.Context(), tmux.Command{"capture-pane", "-p"})
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(screen) {
				return fmt.Errorf("%s does not match:\n%s", pattern, screen)
			}
		}
		return nil
	})
	return screen
}

// coloured matches an escape code that sets a colour.
var coloured = regexp.MustCompile(`\x1b\[(\d+;)*3[1-8][;m]`)

func (term terminal) hasColour() bool { return coloured.MatchString(term.tmux("capture-pane", "-pe")) }

// awaitFormat waits until a tmux format has this value for a target.
func awaitFormat(t *testing.T, box *rig.Box, target, format, want string) {
	t.Helper()
	rig.Eventually(t, func() error {
		if got, _ := box.TryTmux("display-message", "-p", "-t", target, format); got != want {
			return fmt.Errorf("%s of %s is %q, want %q", format, target, got, want)
		}
		return nil
	})
}
