package clients

import (
	"slices"
	"strings"

	"cuemux/orchestrator/internal/sandbox"
)

// geminiSandbox reads both of Gemini's sandboxes: the one around the whole program, and the one
// around each tool.
func geminiSandbox(v view) (limits sandbox.Limits, isOn bool) {
	if v.getenv("SANDBOX") != "" { // Gemini sets it inside the first kind, where this server then runs too
		return limits, false
	}
	var settings struct {
		Security struct{ ToolSandboxing bool }
		Tools    struct {
			Sandbox              any
			SandboxAllowedPaths  any
			SandboxNetworkAccess *bool
		}
		Context struct{ IncludeDirectories any }
	}
	for _, file := range geminiSettings(v) {
		_ = decodeJSON(file.Text, &settings) // each file overlays the last; Gemini does not start with a mistake
		for _, path := range slices.Concat(stringsIn(settings.Tools.SandboxAllowedPaths), stringsIn(settings.Context.IncludeDirectories)) {
			limits.Write = append(limits.Write, resolve(v.project, path))
		}
	}
	whole := settings.Tools.Sandbox
	if variable := strings.ToLower(strings.TrimSpace(v.getenv("GEMINI_SANDBOX"))); variable != "" {
		whole = variable
	}
	switch whole := whole.(type) {
	case bool:
		isOn = whole
	case string:
		isOn = whole != "" && whole != "0" && whole != "false"
	case map[string]any:
		isOn = whole["enabled"] != false
	}
	limits.Network = !settings.Security.ToolSandboxing
	if access := settings.Tools.SandboxNetworkAccess; access != nil {
		limits.Network = *access
	}
	if settings.Security.ToolSandboxing {
		limits.Hide, limits.ReadOnly = []string{"**/.env", ".env.*"}, []string{".gitignore", ".geminiignore"}
	}
	return limits, isOn || settings.Security.ToolSandboxing
}
