package cli

import (
	"encoding/json"
	"io"
	"os"
	"strings"

	"cuemux/orchestrator"
	"cuemux/orchestrator/config"
)

// claudeEdit is the input of a PreToolUse hook for Write, Edit, MultiEdit or NotebookEdit.
type claudeEdit struct {
	Event string `json:"hook_event_name"`
	Tool  string `json:"tool_name"`
	Cwd   string `json:"cwd"`
	Input struct {
		File      string `json:"file_path"`
		Notebook  string `json:"notebook_path"`
		Content   string `json:"content"`
		NewString string `json:"new_string"`
		NewSource string `json:"new_source"`
		Edits     []struct {
			NewString string `json:"new_string"`
		} `json:"edits"`
	} `json:"tool_input"`
}

// denyMaskedEdit keeps Claude's own tools from writing a mask over the secret that it stands for.
// It either denies or says nothing, since an "allow" would skip Claude Code's own checks.
func denyMaskedEdit(c config.Config, hookInput []byte, out io.Writer) {
	var edit claudeEdit
	if json.Unmarshal(hookInput, &edit) != nil || edit.Event != "PreToolUse" || strings.HasPrefix(edit.Tool, "mcp__") {
		return
	}
	text := edit.Input.Content + edit.Input.NewString + edit.Input.NewSource
	for _, one := range edit.Input.Edits {
		text += "\n" + one.NewString
	}
	reason := orchestrator.CheckEdit(c, edit.Cwd, text, func() string {
		path := edit.Input.File + edit.Input.Notebook
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return ""
		}
		old, _ := os.ReadFile(path)
		return string(old)
	})
	if reason != "" {
		_ = json.NewEncoder(out).Encode(map[string]any{"hookSpecificOutput": map[string]string{
			"hookEventName": edit.Event, "permissionDecision": "deny", "permissionDecisionReason": "cuemux: " + reason,
		}})
	}
}
