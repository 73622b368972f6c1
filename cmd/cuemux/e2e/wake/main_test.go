// Package wake_test wakes stand-ins for Claude Code and Codex through the built binary.
//
// A test shows that nothing was sent by causing one more event: its message must
// come next, and name nothing else.
package wake_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	token   = "a-token-for-this-test-only"
	promise = "you will be told"
)

// agent is a stand-in client. Each message that it gets is a line of the file inbox.
type agent struct {
	*rig.Client
	t     *testing.T
	box   *rig.Box
	inbox string
	read  int
	// meta goes with each call.
	meta rig.Args
}

func newAgent(t *testing.T) *agent {
	t.Parallel()
	box := rig.New(t)
	box.Settings("[environment]\nlogin = false\n")
	if err := os.Symlink(box.Cuemux, box.Bin+"/cuemux"); err != nil {
		t.Fatal(err)
	}
	return &agent{t: t, box: box, inbox: box.Write(box.Root+"/inbox", ""), meta: rig.Args{}}
}

func (a *agent) connect(name, program string, args ...string) {
	client, err := mcpclient.StartAs(a.t.Context(), a.box.Command(program, args...), mcpclient.Identity{Name: name})
	if err != nil {
		a.t.Fatal(err)
	}
	a.t.Cleanup(client.Close)
	a.Client = (&rig.Client{Client: client}).For(a.t)
}

// asClaude starts the server as Claude Code does. Each line written to the FIFO
// "stop" in the project runs the plugin's hook.
func (a *agent) asClaude(entrypoint string, args ...string) *agent {
	hook, _ := filepath.Abs("../../../../plugin/scripts/wake-hook")
	a.listen(a.box.Root + "/claude.sock")
	script := fmt.Sprintf(`#!/bin/sh
export CLAUDE_CODE_MESSAGING_SOCKET=%[1]s/claude.sock CLAUDE_CODE_MESSAGING_TOKEN=%[2]s CLAUDE_CODE_ENTRYPOINT=%[3]s
mkdir -p ~/.claude/sessions; echo '{"sessionId": "first"}' > ~/.claude/sessions/$$.json
mkfifo stop
sh -c 'while read -r _; do { m=$("$0" 2>&1); s=$?; [ $s != 2 ] || echo "hook $m" >>%[4]s; echo $s >>hooks; } & done <>stop' '%[5]s' >/dev/null 2>&1 &
cuemux serve
`, a.box.Root, token, entrypoint, a.inbox, hook)
	a.connect("claude-code", a.box.Write(a.box.Bin+"/claude", script), args...)
	return a
}

// listen stands in for the session's inbox socket.
func (a *agent) listen(path string) {
	listener, err := net.Listen("unix", path)
	if err != nil {
		a.t.Fatal(err)
	}
	a.t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			var got struct {
				Type, Token string
				Message     struct{ Role, Content string }
			}
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				_ = json.Unmarshal(lines.Bytes(), &got)
			}
			conn.Close()
			if got.Type != "user" || got.Token != token || got.Message.Role != "user" {
				got.Message.Content = fmt.Sprint("malformed: ", got)
			}
			file, _ := os.OpenFile(a.inbox, os.O_APPEND|os.O_WRONLY, 0)
			fmt.Fprintln(file, "socket", got.Message.Content)
			file.Close()
		}
	}()
}

// asCodex starts the server as Codex does. Its queue command fails while the
// project has a file "broken".
func (a *agent) asCodex(args ...string) *agent {
	script := fmt.Sprintf(`#!/bin/sh
if [ "$1" != queue ]; then cuemux serve; exit; fi
if [ -e %s/broken ]; then echo "no such thread" >&2; exit 1; fi
[ "$2 $4" = "--thread --message" ] && echo "$3 $5" >>%s
`, a.box.Work, a.inbox)
	a.meta["threadId"] = "first"
	a.connect("codex-mcp-client", a.box.Write(a.box.Bin+"/codex", script), args...)
	return a
}

func (a *agent) call(tool string, args rig.Args) string {
	a.t.Helper()
	args["_meta"] = a.meta
	return a.Text(tool, args)
}

// start leaves a task running, which goes on to a command once the file gate exists.
func (a *agent) start(gate, command string, more ...rig.Args) rig.Reply {
	a.t.Helper()
	script := fmt.Sprintf("until [ -e %s ]; do sleep 0.02; done; %s", gate, command)
	return a.Zsh(script, append(more, rig.Args{"yield_after": 0, "_meta": a.meta})...)
}

func (a *agent) open(gate string) { a.box.Write(gate, "") }

// next returns the next message, after the name of its way or its conversation.
func (a *agent) next() (message string) {
	a.t.Helper()
	rig.Eventually(a.t, func() error {
		text, _ := os.ReadFile(a.inbox)
		lines := strings.Split(string(text), "\n")
		if len(lines)-1 <= a.read {
			return fmt.Errorf("no new message after %q", text)
		}
		message = lines[a.read]
		return nil
	})
	a.read++
	return message
}

// hears checks the whole of the next message, about one task.
func (a *agent) hears(way, id, news string) {
	a.t.Helper()
	want := fmt.Sprintf(`%s [cuemux] Automatic notice, not from the user: task %s %s. Call zsh_poll with task_id=%[2]q.`, way, id, news)
	if got := a.next(); got != want {
		a.t.Fatalf("got  %s\nwant %s", got, want)
	}
}

// hearsNothingElse shows that no message is on its way.
func (a *agent) hearsNothingElse(way string) {
	a.t.Helper()
	gate := fmt.Sprint("last", a.read)
	last := a.start(gate, "exit 9")
	a.open(gate)
	a.hears(way, last.ID, "has ended with exit code 9")
}

type health struct {
	Status  string
	Reasons []string
	Wake    struct {
		Promised   bool
		Why, Route string
		Sent       int
	}
}

func (a *agent) health() health { return rig.Decode[health](a.t, a.call("zsh_health", rig.Args{})) }

// awaitEnd waits for a task's end without telling the agent of it.
func (a *agent) awaitEnd(id string) {
	a.t.Helper()
	watcher := a.box.Serve("--read-only")
	rig.Eventually(a.t, func() error {
		if task := watcher.Tasks(rig.Args{"all": true})[id]; task.Status == "running" {
			return fmt.Errorf("%+v", task)
		}
		return nil
	})
}
