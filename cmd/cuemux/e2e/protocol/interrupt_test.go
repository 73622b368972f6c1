package protocol

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// until reads lines up to the first one with this text.
func (w wire) until(text string) (line string) {
	w.t.Helper()
	for !strings.Contains(line, text) {
		line = w.expect("jsonrpc")
	}
	return line
}

func (w wire) call(id int, tool, arguments string) {
	w.send(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{"progressToken":%d}}}`, id, tool, arguments, id)
}

func TestOnlyThePersonsInterruptEndsAForegroundCommand(t *testing.T) {
	for name, c := range map[string]struct{ more, reason, note, state string }{
		"an interrupt": {"", "AbortError: user-cancel", "the person interrupted it", "KILLED"},
		"a time limit": {"", "SdkError: Request timed out", "was left running", "RUNNING"},
		"no reason":    {"", "", "was left running", "RUNNING"},
		"a server":     {`,"background":true`, "AbortError: user-cancel", "was left running", "RUNNING"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := connect(t, rig.New(t), "2025-06-18")
			w.call(1, "zsh", `{"command":"echo first; echo $((6*7)); sleep 600","yield_after":60`+c.more+`}`)
			if shown := w.until(`sleep 600 · 42`); strings.Contains(shown, "cuemux kill") != (c.more == "") {
				t.Errorf("the progress is %s", shown)
			}
			w.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1,"reason":%q}}`, c.reason)
			id, reply := 1, ""
			rig.Eventually(t, func() error {
				id++
				w.call(id, "iterm_ping", "{}")
				if reply = w.until("pong"); !strings.Contains(reply, c.note) {
					return fmt.Errorf("got %s", reply)
				}
				return nil
			})
			w.call(id+1, "zsh_poll", `{"wait":0,"task_id":"`+regexp.MustCompile(`task (\w+)`).FindStringSubmatch(reply)[1]+`"}`)
			if reply = w.until("task_id="); !strings.Contains(reply, c.state) || !strings.Contains(reply, `first\n42`) {
				t.Errorf("got %s", reply)
			}
		})
	}
}

func TestAFailureIsMarkedBeforeItsResult(t *testing.T) {
	t.Parallel()
	w := connect(t, rig.New(t), "2025-06-18")
	w.call(1, "zsh", `{"command":"exit 3"}`)
	w.until(`"message":"✗ exit 3"`)
	w.expect("exit=3")
}

func TestCodexIsToldWhatMattersWithin240Characters(t *testing.T) {
	t.Parallel()
	w := connect(t, rig.New(t), "")
	w.send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"codex-mcp-client","version":"1"}}}`)
	answer := rig.Decode[struct{ Result struct{ Instructions string } }](t, w.expect("instructions")).Result.Instructions
	for _, part := range []string{"bash", "zsh_send", "yield_after", `// @exec: {"yield_time_ms": 610000}`} {
		if !strings.Contains(answer[:240], part) || len(answer) > 2000 {
			t.Errorf("no %q at the start of %d bytes: %s", part, len(answer), answer)
		}
	}
}
