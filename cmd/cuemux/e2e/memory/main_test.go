// Package memory tests NEVERHANG and A.L.A.N. through the built binary.
package memory

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/orchestrator/memory"
	"cuemux/store"
)

func TestMain(m *testing.M) { rig.Main(m) }

// object is a tool's JSON, read without our types so that field names count.
type object = map[string]any

// soon is a timeout for a command that is meant to meet it.
var soon = rig.Args{"timeout": 0.2}

// newBox uses the direct pty, the cheaper backend: the memory knows of neither.
func newBox(t *testing.T) *rig.Box {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "pty")
	return box
}

func database(box *rig.Box) string { return box.State + "/alan.db" }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ask(t *testing.T, c *rig.Client, tool string, args rig.Args) object {
	t.Helper()
	return rig.Decode[object](t, c.Text(tool, args))
}

func query(t *testing.T, c *rig.Client, command string) object {
	t.Helper()
	return ask(t, c, "zsh_alan_query", rig.Args{"command": command})
}

// has checks some fields of an object.
func has(t *testing.T, got any, want object) {
	t.Helper()
	for name, value := range want {
		if field, present := got.(object)[name]; !present || fmt.Sprint(field) != fmt.Sprint(value) {
			t.Errorf("%s is not %v in %v", name, value, got)
		}
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, text)
		}
	}
}

func ends(t *testing.T, reply rig.Reply, state string) rig.Reply {
	t.Helper()
	if reply.State != state {
		t.Fatalf("want %s, got %+v", state, reply)
	}
	return reply
}

func refused(t *testing.T, c *rig.Client, command string, saying ...string) {
	t.Helper()
	text := c.Fails("zsh", rig.Args{"command": command})
	contains(t, text, append(saying, "NEVERHANG", "background", "zsh_neverhang_reset", "[ERROR ")...)
}

// timedOutAgo records three timeouts in the past, which no test can wait for.
func timedOutAgo(t *testing.T, box *rig.Box, command string, ago time.Duration) {
	t.Helper()
	for i := range 3 {
		must(t, memory.New(store.Home(box.State), box.Work, "").Record(memory.Outcome{
			Run:     memory.Run{TaskID: fmt.Sprint("past", i), Project: box.Work, Command: command, Timeout: time.Second},
			Started: time.Now().Add(-ago), Duration: time.Second, TimedOut: true,
		}))
	}
}

// awaitResults waits, without any server, until that many tasks have ended.
func awaitResults(t *testing.T, box *rig.Box, count int) {
	t.Helper()
	rig.Eventually(t, func() error {
		ended := 0
		for _, task := range store.Home(box.State).Find("") {
			if result, _ := task.Result(); result != nil {
				ended++
			}
		}
		if ended != count {
			return fmt.Errorf("%d tasks have ended", ended)
		}
		return nil
	})
}
