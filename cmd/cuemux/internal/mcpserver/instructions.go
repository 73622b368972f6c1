package mcpserver

import (
	"os"
	"path/filepath"
	"strings"

	"cuemux/cmd/cuemux/internal/prefix"
	"cuemux/orchestrator/clients"
)

// The first sentences of the instructions. Codex shows only 240 characters of them.
const (
	usualOpening = "zsh runs bash or zsh commands in a terminal, and returns when one ends or asks for input; zsh_send answers. " +
		"Never sleep or poll in a loop: give yield_after or wait as long as it may take. "
	// Codex's models call tools from a script, which yields after 30 s unless its first line says otherwise.
	scriptOpening = "zsh({command}) runs bash in a terminal and returns when it ends or asks; zsh_send answers. Never sleep or loop: " +
		`give yield_after in seconds, and for over 25 s start exec with // @exec: {"yield_time_ms": 610000}` + "\n"
	prefixOpening = "Your Bash tool already runs in cuemux: keep using it for ordinary commands. Use zsh for what asks questions, " +
		"REPLs, full-screen programs and other hosts; zsh_send answers. Never sleep or poll in a loop: give a long yield_after or wait. "
)

// instructions joins the groups' advice, for the client of this name if that is known.
func (s *services) instructions(advice []string, client string) string {
	opening := usualOpening
	if clients.Calling(client) == clients.Codex {
		opening = scriptOpening
	} else if filepath.Base(os.Getenv(prefix.Variable)) == prefix.WrapperName {
		opening = prefixOpening
	}
	return placeholders(s.config, "{opening}", opening).Replace(strings.Join(advice, "\n"))
}

// discovery returns the _meta that makes Claude Code load a tool from the start, and
// the words under which its tool search finds it.
func discovery(tool string) map[string]any {
	switch tool {
	case "zsh":
		return map[string]any{"anthropic/alwaysLoad": true, "anthropic/searchHint": "bash shell terminal"}
	case "zsh_poll", "zsh_send", "zsh_read", "zsh_kill":
		return map[string]any{"anthropic/alwaysLoad": true}
	}
	return nil
}
