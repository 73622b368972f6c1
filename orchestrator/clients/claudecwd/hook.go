package claudecwd

import (
	"strings"

	"cuemux/store"
)

// HookInput is what Claude Code gives a hook about the agent.
type HookInput struct {
	Event        string `json:"hook_event_name"`
	Conversation string `json:"session_id"`
	Subagent     string `json:"agent_id"`
	Dir          string `json:"cwd"`
	Tool         string `json:"tool_name"`
	// Call also reaches the server, with the tool call.
	Call string `json:"tool_use_id"`
}

// Note is the hook's side: it leaves what it was told for the server.
func Note(home store.Home, in HookInput) error {
	moves := in.Event == "CwdChanged" || in.Event == "PreToolUse" && (in.Tool == "EnterWorktree" || in.Tool == "ExitWorktree")
	switch {
	case moves && in.Subagent == "":
		return home.NoteMove(in.Conversation)
	case in.Event == "PreToolUse" && strings.HasPrefix(in.Tool, "mcp__"):
		return home.NoteWhereabouts(in.Call, store.Whereabouts{Conversation: in.Conversation, Subagent: in.Subagent, Dir: in.Dir})
	}
	return nil
}
