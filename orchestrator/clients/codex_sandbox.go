package clients

import (
	"slices"

	"cuemux/orchestrator/internal/sandbox"
)

// codexSandbox is for a Codex that is too old to hand its sandbox over with a call.
func codexSandbox(v view) (limits sandbox.Limits, isOn bool) {
	var config struct {
		Mode      string `toml:"sandbox_mode"`
		Workspace struct {
			Roots   []string `toml:"writable_roots"`
			Network bool     `toml:"network_access"`
		} `toml:"sandbox_workspace_write"`
	}
	for _, file := range codexSettings(v) {
		_ = decodeTOML(file.Text, &config) // each file overlays the last; Codex does not start with a mistake
	}
	for _, mode := range v.flag(false, "-s", "--sandbox") {
		config.Mode = mode
	}
	switch {
	case slices.Contains(v.args, "--dangerously-bypass-approvals-and-sandbox"), slices.Contains(v.args, "--yolo"):
	case config.Mode == "read-only":
		return sandbox.Limits{Frozen: true}, true
	case config.Mode == "workspace-write":
		return sandbox.Limits{Write: config.Workspace.Roots, Network: config.Workspace.Network}, true
	}
	return limits, false
}
