//go:build agents

package agents

import (
	"fmt"

	"cuemux/cmd/dev/rig"
)

const dummyKey = "dummy-key-that-opens-nothing-0000"

// program is a real agent, with what it needs to start without a question.
type program struct {
	name, command string
	dialect       dialect
	// configure registers cuemux as an MCP server, and trusts the project folder.
	configure func(box *rig.Box, url string, serverEnv map[string]string)
}

// programs are the agents that are also tested as MCP clients.
var programs = []program{
	{"claude", "claude --permission-mode manual --allowedTools mcp__cuemux", anthropic{"Bash"}, func(box *rig.Box, url string, env map[string]string) {
		box.Setenv("ANTHROPIC_BASE_URL", url)
		box.Setenv("ANTHROPIC_API_KEY", dummyKey)
		box.Write(box.Home+"/.claude.json", asJSON(object{
			"hasCompletedOnboarding": true, "customApiKeyResponses": object{"approved": []string{dummyKey[len(dummyKey)-20:]}},
			"projects":   object{box.Work: object{"hasTrustDialogAccepted": true}},
			"mcpServers": object{"cuemux": object{"command": box.Cuemux, "args": []string{"serve"}, "env": env}},
		}))
	}},
	{"codex", "codex", openAI{}, func(box *rig.Box, url string, env map[string]string) {
		box.Setenv("MOCK_KEY", dummyKey)
		config := fmt.Sprintf(`model = "mock"
model_provider = "mock"
model_providers.mock = { name = "mock", base_url = "%s/v1", env_key = "MOCK_KEY", wire_api = "responses" }
projects.%q.trust_level = "trusted"
[mcp_servers.cuemux]
command = %q
args = ["serve"]
default_tools_approval_mode = "approve"
`, url, box.Work, box.Cuemux)
		for name, value := range env {
			config += fmt.Sprintf("env.%s = %q\n", name, value)
		}
		box.Write(box.Home+"/.codex/config.toml", config)
	}},
	{"gemini", "gemini", google{}, func(box *rig.Box, url string, env map[string]string) {
		box.Setenv("GOOGLE_GEMINI_BASE_URL", url)
		box.Setenv("GEMINI_API_KEY", dummyKey)
		box.Write(box.Home+"/.gemini/settings.json", asJSON(object{
			"security": object{"auth": object{"selectedType": "gemini-api-key"}}, "model": object{"name": "mock"},
			"mcpServers": object{"cuemux": object{"command": box.Cuemux, "args": []string{"serve"}, "env": env, "trust": true}},
		}))
		box.Write(box.Home+"/.gemini/trustedFolders.json", asJSON(object{box.Work: "TRUST_FOLDER"}))
	}},
}

// otherPrograms are only ever workers.
var otherPrograms = []program{
	{"pi", "pi --provider mock --model mock", anthropic{"bash"}, func(box *rig.Box, url string, _ map[string]string) {
		box.Setenv("PI_OFFLINE", "1")
		box.Write(box.Home+"/.pi/agent/models.json", asJSON(object{"providers": object{"mock": object{
			"baseUrl": url, "api": "anthropic-messages", "apiKey": dummyKey, "models": []object{{"id": "mock"}},
		}}}))
	}},
	{"opencode", "opencode", anthropic{"bash"}, func(box *rig.Box, url string, _ map[string]string) {
		box.Setenv("OPENCODE_CONFIG_CONTENT", asJSON(object{
			"model": "anthropic/mock", "autoupdate": false, "permission": object{"bash": "ask"},
			"provider": object{"anthropic": object{"options": object{"baseURL": url + "/v1", "apiKey": dummyKey}, "models": object{"mock": object{}}}},
		}))
	}},
	{"copilot", "copilot", anthropic{"bash"}, func(box *rig.Box, url string, _ map[string]string) {
		box.Setenv("COPILOT_OFFLINE", "true")
		box.Setenv("COPILOT_PROVIDER_BASE_URL", url)
		box.Setenv("COPILOT_PROVIDER_TYPE", "anthropic")
		box.Setenv("COPILOT_PROVIDER_API_KEY", dummyKey)
		box.Setenv("COPILOT_MODEL", "mock")
		box.Write(box.Home+"/.copilot/config.json", asJSON(object{"trustedFolders": []string{box.Work}}))
	}},
}
