package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
)

func TestMain(m *testing.M) { rig.Main(m) }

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
			t.Errorf("%q is not in %.1000q", part, text)
		}
	}
}

// gate is shell code that works, without reading input, until open is called.
func gate(name string) string { return "until [ -e " + name + " ]; do sleep 0.02; done" }

func open(box *rig.Box, name string) { box.Write(name, "") }

func waitForFile(t *testing.T, box *rig.Box, name string) {
	t.Helper()
	rig.Eventually(t, func() error {
		_, err := os.Stat(filepath.Join(box.Work, name))
		return err
	})
}

func identities(t *testing.T, pids string) (ids []proc.Identity) {
	t.Helper()
	for word := range strings.FieldsSeq(pids) {
		if pid, err := strconv.Atoi(word); err == nil {
			p, err := proc.Get(pid)
			if err != nil {
				t.Fatal(err)
			}
			ids = append(ids, p.Identity())
		}
	}
	return ids
}

// unlessGone is identities for one process that a deadline may have ended already.
func unlessGone(pid string) []proc.Identity {
	number, err := strconv.Atoi(strings.TrimSpace(pid))
	if p, missing := proc.Get(number); err == nil && missing == nil {
		return []proc.Identity{p.Identity()}
	}
	return nil
}

func allGone(ids []proc.Identity) error {
	for _, id := range ids {
		if id.Alive() {
			return fmt.Errorf("process %d is alive: %q", id.PID, proc.Args(id.PID))
		}
	}
	return nil
}

// withOnly gives the sandbox a PATH that has only these programs.
func withOnly(t *testing.T, box *rig.Box, programs ...string) {
	// A host needs these to start cuemux.
	for _, program := range append(programs, "sh", "uname", "openssl", "head", "mkdir", "chmod", "mv", "rm") {
		if err := os.Symlink(rig.Need(t, program), filepath.Join(box.Bin, program)); err != nil {
			t.Fatal(err)
		}
	}
	box.Setenv("PATH", box.Bin)
}

// quickBox uses the direct pty, which is cheaper, for what no backend affects.
func quickBox(t *testing.T) *rig.Box {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "pty")
	return box
}

func agent(box *rig.Box, flags ...string) *rig.Client {
	return box.Serve(flags...)
}

// atOnce makes zsh return without waiting, and noWait zsh_poll. defaultWait leaves zsh's wait to the preset.
var (
	atOnce      = rig.Args{"yield_after": 0}
	noWait      = rig.Args{"wait": 0}
	defaultWait = rig.Args{"yield_after": nil}
)

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in %.1000q", part, text)
		}
	}
}

func inState(t *testing.T, r rig.Reply, state string) rig.Reply {
	t.Helper()
	if r.State != state {
		t.Fatalf("want %s, got %s %.500q %s", state, r.State, r.Output, r.Notes)
	}
	return r
}

// sendResult is the JSON of zsh_send.
type sendResult struct {
	Output, Status, Waiting string
	ExitCode                *int `json:"exit_code"`
	Notes                   []string
}

func send(t *testing.T, c *rig.Client, id string, args rig.Args) sendResult {
	t.Helper()
	args["task_id"] = id
	return rig.Decode[sendResult](t, c.Text("zsh_send", args))
}
