package clients

import (
	"cmp"

	"cuemux/orchestrator/config"
)

// Codex is OpenAI's Codex CLI.
var Codex = &Client{
	Name: "codex", MCPName: "codex-mcp-client", LimitsCalls: true, folder: codexFolder, login: "auth.json", guards: codexGuards, SubmitsFormAtOnce: true, MayUseDaemon: true,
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
