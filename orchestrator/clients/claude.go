package clients

import (
	"cmp"
	"os"
	"strconv"

	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/sandbox"
)

// Claude is Claude Code.
var Claude = &Client{
	Name: "claude", MCPName: "claude-code", folder: claudeFolder, login: claudeLogin, guards: claudeGuards, protected: claudeProtected,
	CutsFormMessage: true, CarriesFolder: true,
	NewWaker: func(c config.Config) Waker { return newClaude(c) },
}

const claudeLogin = ".credentials.json"

// ClaudeCallKey is the key in a call's _meta for the id that its hooks are given too.
const ClaudeCallKey = "claudecode/toolUseId"

// ClaudeFailureBytes is how much of a failed command's output its Bash tool shows the model.
const ClaudeFailureBytes = 10_000

func claudeFolder(getenv func(string) string) string {
	return cmp.Or(getenv("CLAUDE_CONFIG_DIR"), getenv("HOME")+"/.claude")
}

func claudeProtected() sandbox.ClientFiles {
	return sandbox.ClientFiles{
		Folders: []string{".claude"}, InProject: []string{".mcp.json"}, InHome: []string{".claude.json"},
		Sockets: []string{"/tmp/cc-socks", "/tmp/cc-socks-" + strconv.Itoa(os.Getuid()), os.Getenv(socketVariable)},
	}
}
