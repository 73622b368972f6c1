//go:build released

package released

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// fieldsOf makes the same calls of any binary, and names each field of each result.
func fieldsOf(t *testing.T, binary string) (fields []string) {
	box := rig.New(t)
	// left= is the time to a deadline. This is the upgrade step for a deadline on every command.
	box.Setenv("NEVERHANG_TIMEOUT_DEFAULT", "600")
	c := box.Connect(box.Command(binary, "serve"))
	pane := box.Tmux("new-session", "-d", "-s", "own", "-P", "-F", "#{pane_id}", "env", "PS1=ready$ ", "sh", "-i")
	box.WaitForScreen(pane, "ready$")
	done, asking, other := c.Zsh("exit 3"), c.Zsh(askName), c.Zsh(askName)
	for name, reply := range map[string]rig.Reply{"done": done, "asking": asking} {
		for key := range reply.Fields {
			fields = append(fields, "zsh "+name+" "+key)
		}
	}
	for _, call := range []struct {
		tool string
		args rig.Args
	}{
		{"zsh_health", nil}, {"zsh_tasks", rig.Args{"all": true}},
		{"zsh_send", rig.Args{"task_id": asking.ID, "input": "Ada", "wait": 30}}, {"zsh_kill", rig.Args{"task_id": other.ID}},
		{"zsh_alan_stats", nil}, {"zsh_alan_query", rig.Args{"command": "exit 3"}}, {"zsh_neverhang_status", nil}, {"zsh_neverhang_reset", nil},
		{"is_repl_ready", rig.Args{"pane": pane}}, {"execute_command", rig.Args{"pane": pane, "command": "echo one"}}, {"get_last_command", rig.Args{"pane": pane}},
		{"tabs_list", nil}, {"tabs_peek", rig.Args{"target": pane}}, {"tabs_search", rig.Args{"target": pane, "pattern": "one"}}, {"tabs_focus", rig.Args{"target": pane}},
		{"tabs_dispatch", rig.Args{"target": pane, "text": "echo two", "wait": 30}}, {"tabs_wait", rig.Args{"targets": []string{pane}}},
		{"tabs_send_keystroke", rig.Args{"target": pane, "key": "return"}},
		{"tabs_spawn", rig.Args{"command": "PS1='$ ' exec sh -i", "label": "api"}}, {"tabs_close", rig.Args{"target": "api"}},
	} {
		var result any
		text := c.Text(call.tool, call.args)
		if err := json.Unmarshal([]byte(text), &result); err != nil {
			t.Fatalf("%s: %v in %s", call.tool, err, text)
		}
		fields = append(fields, paths(call.tool+" ", result)...)
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// paths names the leaves of a JSON value with their types. Notes come and go with
// what else has happened.
func paths(prefix string, value any) (found []string) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			if key != "notes" {
				found = append(found, paths(prefix+"."+key, member)...)
			}
		}
	case []any:
		for _, item := range value {
			found = append(found, paths(prefix+"[]", item)...)
		}
	case nil:
		return []string{prefix + " "}
	default:
		return []string{fmt.Sprintf("%s %T", prefix, value)}
	}
	return found
}

func TestResultsKeepTheReleasesFields(t *testing.T) {
	t.Parallel()
	now := fieldsOf(t, rig.Program(t, "cmd/cuemux"))
	for _, field := range fieldsOf(t, releasedBinary(t)) {
		// A field that was null has no type, and so matches any.
		if !slices.ContainsFunc(now, func(other string) bool { return strings.HasPrefix(other, field) }) {
			t.Errorf("a result has lost %s", field)
		}
	}
}
