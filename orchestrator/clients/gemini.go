package clients

import (
	"cmp"

	"cuemux/orchestrator/internal/sandbox"
)

// Gemini is Google's Gemini CLI.
var Gemini = &Client{
	Name: "gemini", MCPName: "gemini-cli-mcp-client", LimitsCalls: true, CancelsSilently: true,
	folder: geminiFolder, login: "oauth_creds.json", guards: geminiGuards, protected: geminiProtected,
}

// GeminiArgument is what Gemini adds to every tool, for its own use.
const GeminiArgument = "wait_for_previous"

func geminiFolder(getenv func(string) string) string {
	return cmp.Or(getenv("GEMINI_CLI_HOME"), getenv("HOME")) + "/.gemini"
}

func geminiProtected() sandbox.ClientFiles { return sandbox.ClientFiles{Folders: []string{".gemini"}} }
