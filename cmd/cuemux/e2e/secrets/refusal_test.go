package secrets

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAMaskIsNeverRunOrTyped(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	dotenv := "API_KEY=" + newMaker(7).value(24) + "\n"
	box.Write(".env", dotenv)
	pane := box.Tmux("-f", os.DevNull, "new-session", "-d", "-P", "-F", "#{pane_id}", "-c", box.Work, "-e", "PS1=$ ", "bash --norc")
	box.WaitForScreen(pane, "$")
	c := box.Serve()
	seen := c.Zsh("cat .env").Output
	write := "echo '" + strings.TrimSpace(seen) + "' > .env"
	reading := c.Zsh("read line; echo $line > .env")
	for _, call := range []struct {
		tool string
		args rig.Args
	}{
		{"zsh", rig.Args{"command": "cat > .env <<'E'\n" + seen + "PORT=1\nE"}},
		{"zsh", rig.Args{"command": "echo " + strings.NewReplacer("[", `\[`, "]", `\]`, "\n", "").Replace(seen) + " > .env"}},
		{"zsh", rig.Args{"command": "cat > .env", "stdin": seen}},
		{"zsh", rig.Args{"command": "env > .env", "env": strings.TrimSpace(seen)}},
		{"zsh_send", rig.Args{"task_id": reading.ID, "input": seen}},
		{"execute_command", rig.Args{"pane": pane, "command": write}},
		{"tabs_dispatch", rig.Args{"target": pane, "text": write}},
		{"tabs_spawn", rig.Args{"command": write}},
	} {
		contains(t, c.Fails(call.tool, call.args), "only the mask of a secret", ". ./.env", "$API_KEY")
	}
	if out, err := box.Command(box.Cuemux, "run", write).CombinedOutput(); err == nil {
		t.Errorf("cuemux run took it: %s", out)
	}
	kept, _ := os.ReadFile(box.Work + "/.env")
	equal(t, string(kept), dotenv)
	equal(t, c.Zsh(`(set -a; . ./.env; printf %s "$API_KEY") | wc -c | xargs`).Output, "24\n")
}

func TestClaudesOwnEditsCannotWriteAMask(t *testing.T) {
	box, masked := newBox(t), "API_KEY="+maskOf("API_KEY@.env")
	hook := func(tool string, input rig.Args) string {
		text, _ := json.Marshal(rig.Args{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": box.Work, "tool_name": tool, "tool_input": input})
		cmd := box.Command(box.Cuemux, "claude-hook")
		cmd.Stdin = strings.NewReader(string(text))
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	dotenv, notes := box.Write(".env", "API_KEY=real\n"), box.Write("notes", "It showed "+masked+"\n")
	for tool, input := range map[string]rig.Args{
		"Write":        {"file_path": dotenv, "content": masked + "\nPORT=1\n"},
		"Edit":         {"file_path": dotenv, "old_string": "real", "new_string": masked},
		"MultiEdit":    {"file_path": box.Work + "/new", "edits": []rig.Args{{"new_string": "a"}, {"new_string": masked}}},
		"NotebookEdit": {"notebook_path": box.Work + "/n.ipynb", "new_source": masked},
	} {
		contains(t, hook(tool, input), `"permissionDecision":"deny"`, "only the mask of a secret")
	}
	equal(t, hook("Write", rig.Args{"file_path": dotenv, "content": "PORT=1\n"}), "")
	equal(t, hook("Write", rig.Args{"file_path": notes, "content": "Then it showed " + masked}), "")
}
