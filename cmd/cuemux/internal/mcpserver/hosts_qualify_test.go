package mcpserver

import (
	"encoding/json"
	"strings"
	"testing"

	"cuemux/orchestrator"
	"cuemux/store"
)

// newQualifier returns one for a host that has the task 3fa9c2d1.
func newQualifier(t testing.TB) qualifier {
	home := store.Home(t.TempDir())
	if err := store.WriteFile(home.Path("tasks", "3fa9c2d1", "task.json"), []byte("{}")); err != nil {
		t.Fatal(err)
	}
	tasks := orchestrator.NewTasks(orchestrator.Config{Home: home, Backend: orchestrator.PTY}, false)
	t.Cleanup(tasks.Close)
	return qualifier{host: "build", tasks: tasks}
}

func TestOnlyIDsGetTheirHost(t *testing.T) {
	q := newQualifier(t)
	for given, want := range map[string]string{
		`{"z":1,"target":"%7","contents":"%7 3fa9c2d1"}`:                `{"z":1,"target":"%7@build","contents":"%7 3fa9c2d1"}`,
		`[{"task_id":"3fa9c2d1","pane":""},{"label":"target"}]`:         `[{"task_id":"3fa9c2d1@build","pane":""},{"label":"target"}]`,
		`{"output":"\"target\":\"%7\"","notes":["task 3fa9c2d1 ends"]}`: `{"output":"\"target\":\"%7\"","notes":["task 3fa9c2d1@build ends"]}`,
		`{"reason":"%7, (%8) and 3fa9c2d1@build"}`:                      `{"reason":"%7@build, (%8@build) and 3fa9c2d1@build"}`,
		`{"reason":"commit 1234abcd, a%20b, %5d, /t/3fa9c2d1/log"}`:     `{"reason":"commit 1234abcd, a%20b, %5d, /t/3fa9c2d1/log"}`,
		`not JSON: "target":"%7"`:                                       `not JSON: "target":"%7"`,
	} {
		if got := q.blocks([]string{given})[0]; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func FuzzQualifyingKeepsOutput(f *testing.F) {
	f.Add(`","target":"%7`, "%7")
	q := newQualifier(f)
	f.Fuzz(func(t *testing.T, output, target string) {
		type result struct {
			Output string `json:"output"`
			Target string `json:"target"`
		}
		var got result
		sent := result{strings.ToValidUTF8(output, ""), strings.ToValidUTF8(target, "")}
		err := json.Unmarshal([]byte(q.blocks([]string{compactJSON(sent)})[0]), &got)
		if err != nil || got.Output != sent.Output || got.Target != q.id(sent.Target) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}
