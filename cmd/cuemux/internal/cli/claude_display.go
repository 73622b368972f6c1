package cli

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cuemux/orchestrator/api"
	"cuemux/prompts"
)

// toolHook is what Claude Code tells a hook about a call of a tool.
type toolHook struct {
	Event string `json:"hook_event_name"`
	Tool  string `json:"tool_name"`
	Input struct {
		Command string
		Task    string `json:"task_id"`
	} `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
}

// showInClaude prints a line for the person, since Claude Code itself shows only
// "Called cuemux": the command after it has run, and a question before its answer.
func showInClaude(command *cobra.Command, input []byte) {
	var hook toolHook
	_ = json.Unmarshal(input, &hook) // A field of another type is left empty.
	_, tool, _ := strings.Cut(hook.Tool, "cuemux__")
	failure, line := failureMark(string(hook.Response)), ""
	switch {
	case hook.Event == "PostToolUse" && tool == "zsh" && hook.Input.Command != "":
		line = "$ " + prompts.Printable(hook.Input.Command, 160) + failure
	case hook.Event == "PostToolUse" && tool == "zsh_poll" && failure != "":
		line = aboutTask(command, hook.Input.Task, func(h api.Headline) string { return "$ " + h.Command + failure })
	case hook.Event == "PreToolUse" && tool == "zsh_send":
		addPrompt(input, aboutTask(command, hook.Input.Task, func(h api.Headline) string { return "$ " + h.Command + " · " + h.Line }))
	}
	if line != "" {
		_ = printJSON(map[string]string{"systemMessage": line})
	}
}

// addPrompt adds the task's prompt to a zsh_send call, as an argument that the tool ignores.
// Claude Code's permission question shows only arguments, so the person could not
// otherwise see what is being answered. The hook neither allows nor denies the call.
func addPrompt(input []byte, prompt string) {
	var hook struct {
		Input map[string]json.RawMessage `json:"tool_input"`
	}
	if prompt == "" || json.Unmarshal(input, &hook) != nil || hook.Input["host"] != nil {
		return
	}
	hook.Input["at_prompt"], _ = json.Marshal(prompt)
	_ = printJSON(map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": "PreToolUse", "updatedInput": hook.Input}})
}

// failureMark returns a mark such as "✗ exit 2" if a reply's last status line shows a failure, or "".
func failureMark(reply string) string {
	statuses := regexp.MustCompile(`\[([A-Z]+) task_id=\S+ elapsed=[\d.]+s(?: exit=(\d+))?`).FindAllStringSubmatch(reply, -1)
	if len(statuses) == 0 {
		return ""
	}
	switch state, exit := statuses[len(statuses)-1][1], statuses[len(statuses)-1][2]; {
	case state == "RUNNING", exit == "0":
		return ""
	case exit != "":
		return "  ✗ exit " + exit
	default:
		return "  ✗ " + strings.ToLower(state)
	}
}

// aboutTask words a local task's headline. For a host's task it returns "", since a hook
// must not wait for a connection.
func aboutTask(command *cobra.Command, task string, word func(api.Headline) string) string {
	w, err := openWorkplace(command)
	if err != nil {
		return ""
	}
	defer w.close()
	ctx, cancel := context.WithTimeout(command.Context(), time.Second)
	defer cancel()
	headline, _, err := api.Do(ctx, w.local, personsCall, &api.ReadHeadline{OnTask: api.OnTask{Task: task}})
	if err != nil {
		return ""
	}
	return word(headline)
}
