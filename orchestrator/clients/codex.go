package clients

import (
	"cmp"
	"os"
	"path/filepath"

	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/sandbox"
)

// Codex is OpenAI's Codex CLI.
var Codex = &Client{
	Name: "codex", MCPName: "codex-mcp-client", LimitsCalls: true, folder: codexFolder, login: "auth.json", guards: codexGuards, protected: codexProtected,
	SubmitsFormAtOnce: true, MayUseDaemon: true,
	NewWaker: func(config.Config) Waker { return newCodex() },
}

// The keys in a call's _meta. Codex sends its sandbox only to a server that declares
// CodexSandboxKey as a capability.
const (
	CodexSandboxKey = "codex/sandbox-state-meta"
	CodexProgramKey = "codex/sandbox-launcher"
	CodexThreadKey  = "threadId"
)

func codexFolder(getenv func(string) string) string {
	return cmp.Or(getenv("CODEX_HOME"), getenv("HOME")+"/.codex")
}

func codexProtected() sandbox.ClientFiles {
	return sandbox.ClientFiles{Folders: []string{".codex"}, Sockets: []string{filepath.Join(os.Getenv("HOME"), ".codex/app-server-control")}}
}
