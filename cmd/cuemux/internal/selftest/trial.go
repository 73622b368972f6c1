package selftest

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"cuemux/cmd/internal/mcpclient"
	"cuemux/panes/tmux"
)

type (
	args  = mcpclient.Args
	reply = mcpclient.Reply
)

// trial is one run of a check. As in a Go test, a failed step ends it.
type trial struct {
	*lab
	ctx    context.Context
	client *mcpclient.Client
	// project is the folder of the server that the calls go to.
	project string
	// latest is the last call and its answer, for the report of a failure.
	latest, failure string
	// untried says why the check does not apply to this machine.
	untried string
}

// skip ends a check that cannot be tried here.
func (t *trial) skip(reason string) {
	t.untried = reason
	runtime.Goexit()
}

// require fails the check unless the condition holds.
func (t *trial) require(holds bool, expected string) {
	if !holds {
		t.failure = "expected " + expected
		if t.latest != "" {
			t.failure += "; " + t.latest
		}
		runtime.Goexit()
	}
}

func (t *trial) must(err error) {
	if err != nil {
		t.failure = err.Error()
		runtime.Goexit()
	}
}

// useNewProject gives the trial a folder in which no other check writes. A server
// for it comes from useNewServer.
func (t *trial) useNewProject(files map[string]string) {
	var err error
	t.project, err = os.MkdirTemp(t.Root, "project")
	t.must(err)
	for name, content := range files {
		path := filepath.Join(t.project, name)
		t.must(os.MkdirAll(filepath.Dir(path), 0o755))
		t.must(os.WriteFile(path, []byte(content), 0o644))
	}
}

// useNewServer makes the following calls go to a server of the trial's own, which
// the caller must end.
func (t *trial) useNewServer(env ...string) *mcpclient.Client {
	client, err := t.serve(t.ctx, t.project, env...)
	t.must(err)
	t.client = client
	return client
}

func (t *trial) call(tool string, arguments args) string {
	result, err := t.client.Call(t.ctx, tool, arguments)
	if err != nil {
		t.must(fmt.Errorf("%s %.400q: %w", tool, fmt.Sprint(arguments), err))
	}
	t.latest = fmt.Sprintf("%s %.400q returned %q", tool, fmt.Sprint(arguments), shortened(result.Text))
	return result.Text
}

// shortened keeps both ends of a reply, since its status and notes come last.
func shortened(text string) string {
	const head, tail = 200, 400
	if len(text) <= head+tail {
		return text
	}
	return text[:head] + " … " + text[len(text)-tail:]
}

// run returns when the command has ended or shows a prompt.
func (t *trial) run(command string, more ...args) reply {
	arguments := args{"command": command, "yield_after": patience.Seconds()}
	for _, m := range more {
		maps.Copy(arguments, m)
	}
	return mcpclient.ParseReply(t.call("zsh", arguments))
}

// answer types into a task, waits for its end, and returns all its output.
func (t *trial) answer(task reply, input args) reply {
	input["task_id"], input["wait"] = task.ID, patience.Seconds()
	t.call("zsh_send", input)
	return t.await(task)
}

func (t *trial) await(task reply) reply {
	return mcpclient.ParseReply(t.call("zsh_poll", args{"task_id": task.ID, "wait": patience.Seconds(), "full_output": true}))
}

func (t *trial) waitsFor(kind string, task reply) {
	t.require(task.Fields["waiting"] == kind, "waiting="+kind)
}

func (t *trial) endsWith(exit, output string, task reply) {
	t.require(task.State == "COMPLETED" && task.Fields["exit"] == exit && strings.Contains(task.Output, output), fmt.Sprintf("exit=%s and %q", exit, output))
}

func (t *trial) eventually(expected string, holds func() bool) {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		t.require(time.Now().Before(deadline) && t.ctx.Err() == nil, expected)
	}
}

func (t *trial) needTmux() {
	if t.noTmux != nil {
		t.skip("there is no tmux")
	}
}

// openPane runs a program in a pane such as a person would open.
func (t *trial) openPane(program ...string) string {
	t.needTmux()
	pane, err := t.tmux.Run(t.ctx, append(tmux.Command{"new-session", "-d", "-x", "100", "-y", "30", "-c", t.project, "-P", "-F", "#{pane_id}"}, program...))
	t.must(err)
	return strings.TrimSpace(pane)
}

func (t *trial) waitForScreen(pane, text string) {
	t.eventually(fmt.Sprintf("%q on the screen", text), func() bool {
		screen, err := t.tmux.Run(t.ctx, tmux.Command{"capture-pane", "-p", "-J", "-t", pane})
		t.must(err)
		t.latest = fmt.Sprintf("the pane shows %.400q", strings.TrimSpace(screen))
		return strings.Contains(screen, text)
	})
}
