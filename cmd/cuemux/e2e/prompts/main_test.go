// Package prompts_test drives real programs to their prompts, and answers them.
package prompts_test

import (
	"fmt"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type args = rig.Args

var withPTY = args{"pty": true}

// response is what zsh_send returns with a wait.
type response struct {
	Output, Status, Waiting string
	ExitCode                *int `json:"exit_code"`
}

// asking runs a command up to a prompt of this kind.
func asking(t *testing.T, client *rig.Client, kind, command string, more ...args) rig.Reply {
	t.Helper()
	reply := client.Zsh(command, more...)
	if reply.State != "RUNNING" || reply.Fields["waiting"] != kind {
		t.Fatalf("%s: want waiting=%s, got %+v", command, kind, reply)
	}
	return reply
}

// send types, and returns at the next prompt or the end.
func send(t *testing.T, client *rig.Client, id string, what args) response {
	t.Helper()
	what["task_id"], what["wait"] = id, 60
	return rig.Decode[response](t, client.Text("zsh_send", what))
}

func keys(names ...string) args { return args{"keys": names} }

func line(text string) args { return args{"input": text} }

func (r response) ends(t *testing.T, code int, output string) {
	t.Helper()
	if r.ExitCode == nil || *r.ExitCode != code || !strings.Contains(r.Output, output) {
		t.Errorf("want exit %d after %q, got %v", code, output, r)
	}
}

func (r response) asks(t *testing.T, kind, output string) {
	t.Helper()
	if r.Waiting != kind || !strings.Contains(r.Output, output) {
		t.Fatalf("want waiting=%s after %q, got %v", kind, output, r)
	}
}

func (r response) String() string {
	if r.ExitCode != nil {
		return fmt.Sprintf("exit %d after %.500q", *r.ExitCode, r.Output)
	}
	return fmt.Sprintf("%s, waiting=%s, after %.500q", r.Status, r.Waiting, r.Output)
}
