package hosts

import (
	"errors"
	"fmt"
	"testing"

	"cuemux/cmd/dev/rig"
)

// interrupt makes a call, and cancels it as Claude Code does at Escape, once the file is there.
func interrupt(t *testing.T, c *rig.Client, box *rig.Box, file, tool, arguments string) {
	const id = 1 << 20
	fmt.Fprintf(c.Stdin, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", id, tool, arguments)
	awaitMark(t, box, file)
	fmt.Fprintf(c.Stdin, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d,"reason":"user-cancel"}}`+"\n", id)
	rig.Eventually(t, func() error { return holds(c.Text("iterm_ping", nil), "since the person interrupted it") })
}

func TestThePersonsInterruptEndsACommandOnAHost(t *testing.T) {
	l := newLaptop(t)
	far := l.prefixHost("build")
	interrupt(t, l.Serve(), far, "began", "zsh", `{"host":"build","command":"trap 'echo x >ended' EXIT; echo x >began; sleep 600"}`)
	awaitMark(t, far, "ended")
}

func TestThePersonsInterruptReachesAREPL(t *testing.T) {
	for _, host := range []string{"", "build"} {
		t.Run("on "+host, func(t *testing.T) {
			l := newLaptop(t)
			box, where := l.Box, rig.Args{}
			if host != "" {
				box, where = l.prefixHost(host), onBuild
			}
			c := l.Serve()
			repl := c.Zsh("python3 -q", where, rig.Args{"pty": true}).ID
			interrupt(t, c, box, "began", "execute_command",
				fmt.Sprintf(`{"pane":%q,"command":"import os, time; kept = 6; os.system('echo x >began'); time.sleep(600)"}`, repl))
			rig.Eventually(t, func() error {
				return holds(fmt.Sprint(c.Try("execute_command", rig.Args{"pane": repl, "command": "kept * 7"})), `"output":"42"`)
			})
		})
	}
}

func TestProgressShowsWhatRunsOnAHost(t *testing.T) {
	l := newLaptop(t)
	far := l.prefixHost("build")
	c := l.Serve()
	reply := inBackground(t, c, "zsh", rig.Args{"host": "build", "command": "echo $((6*7)); " + gate("go"), "_meta": rig.Args{"progressToken": 1}})
	rig.Eventually(t, func() error {
		select {
		case message := <-c.Notifications:
			return holds(string(message.Params), "done · 42")
		default:
			return errors.New("no progress has come")
		}
	})
	far.Write("go", "")
	contains(t, reply(), "exit=0")
}
