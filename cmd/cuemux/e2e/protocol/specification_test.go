package protocol

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// wire is a client that writes and reads raw lines.
type wire struct {
	t   *testing.T
	in  io.WriteCloser
	out *bufio.Reader
}

func connect(t *testing.T, box *rig.Box, version string) wire {
	box.Setenv("CUEMUX_BACKEND", "pty")
	cmd := box.Command(box.Cuemux, "serve")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { in.Close(); _ = cmd.Wait() })
	w := wire{t, in, bufio.NewReader(out)}
	if version != "" {
		w.send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`, version)
		w.expect(version)
		w.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	return w
}

func (w wire) send(format string, args ...any) { fmt.Fprintf(w.in, format+"\n", args...) }

func (w wire) expect(texts ...string) string {
	w.t.Helper()
	line, err := w.out.ReadString('\n')
	for _, text := range texts {
		if !strings.Contains(line, text) {
			w.t.Fatalf("got %q, %v; want %s", line, err, text)
		}
	}
	return line
}

func (w wire) expectNothingMore() {
	w.t.Helper()
	w.in.Close()
	if rest, _ := io.ReadAll(w.out); len(rest) > 0 {
		w.t.Errorf("the server also sent %s", rest)
	}
}

func TestACancelledCallIsNotAnswered(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	w := connect(t, box, "2025-11-25")
	w.send(`{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"zsh","arguments":{"command":"touch started; sleep 600","yield_after":100}}}`)
	rig.Eventually(t, func() error { _, err := os.Stat(box.Work + "/started"); return err })
	w.send(`{"jsonrpc":"2.0","id":"a","method":"ping"}`)
	w.expect("still running")
	w.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"a"}}`)
	w.expectNothingMore()
}

func TestASubscriptionIsAcknowledgedBeforeItsResult(t *testing.T) {
	t.Parallel()
	w := connect(t, rig.New(t), "")
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	for id := range 200 {
		w.send(`{"jsonrpc":"2.0","id":%d,"method":"subscriptions/listen","params":{%s,"notifications":{"toolsListChanged":true}}}`, id, meta)
		w.expect("notifications/subscriptions/acknowledged")
		w.expect(`"result"`)
	}
}

func TestABatchIsAnsweredInTheVersionThatHasBatches(t *testing.T) {
	t.Parallel()
	const batch = `[{"jsonrpc":"2.0","id":1,"method":"ping"}, {"jsonrpc":"2.0","method":"notifications/other"}, 7,` +
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"iterm_ping"}}]`
	w := connect(t, rig.New(t), "2025-03-26")
	w.send(batch)
	if responses := rig.Decode[[]any](t, w.expect(`"id":1`, `"id":2`, "pong", "-32600")); len(responses) != 3 {
		t.Errorf("got %v", responses)
	}
	w.send(`[]`)
	w.expect("-32600")
	w.send(`[{"jsonrpc":"2.0","method":"notifications/other"}]`)
	w.expectNothingMore()

	later := connect(t, rig.New(t), "2025-06-18")
	later.send(batch)
	later.expect("-32600", "2025-03-26")
}

func TestTheServerEndsCleanlyWhenItsClientStopsReading(t *testing.T) {
	t.Parallel()
	for name, closes := range map[string]bool{"it has closed the pipe": true, "the pipe is full": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := rig.New(t)
			cmd := box.Command(box.Cuemux, "serve")
			in, _ := cmd.StdinPipe()
			out, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			if closes {
				out.Close()
			}
			for id := range 50 {
				fmt.Fprintf(in, `{"jsonrpc":"2.0","id":%d,"method":"tools/list"}`+"\n", id)
			}
			in.Close()
			if err := cmd.Wait(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestOneUnansweredRequestForRootsIsCancelledAndAskedAgain(t *testing.T) {
	t.Parallel()
	w := connect(t, rig.New(t), "")
	w.send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"roots":{}},"clientInfo":{"name":"claude-code","version":"1"}}}`)
	w.expect("2025-11-25")
	w.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"zsh","arguments":{"command":"echo hi"}}}`
	w.send(call)
	asked := rig.Decode[struct{ ID string }](t, w.expect("roots/list"))
	w.expect("notifications/cancelled", asked.ID)
	w.expect("COMPLETED")
	w.send(call)
	w.expect("roots/list")
}

func TestAClientsResponseIsNotAnswered(t *testing.T) {
	t.Parallel()
	w := connect(t, rig.New(t), "2025-11-25")
	w.send(`{"jsonrpc":"2.0","id":9,"result":{}}`)
	w.send(`{"jsonrpc":"2.0","id":9,"result":null}`)
	w.send(`{"jsonrpc":"2.0","id":"x","error":{"code":-32601,"message":"no"}}`)
	w.expectNothingMore()
}

func TestProjectSaysWhereCommandsRun(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Write(box.Home+"/my shop/file", "")
	for flag, want := range map[string]string{"~/my shop": box.Home + "/my shop", "../home": box.Home, "${workspaceFolder}": box.Work} {
		if got := box.Serve("--project", flag).Text("zsh", rig.Args{"command": "pwd", "yield_after": 60}); !strings.HasPrefix(got, want+"\n") {
			t.Errorf("--project %s: got %s", flag, got)
		}
	}
	if out, err := box.Command(box.Cuemux, "serve", "--project", "gone").CombinedOutput(); err == nil || !strings.Contains(string(out), "--project: gone does not exist") {
		t.Errorf("got %s", out)
	}
}
