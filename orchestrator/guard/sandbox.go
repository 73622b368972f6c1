package guard

import (
	"os"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/sandbox"
	"cuemux/orchestrator/internal/settings"
	"cuemux/panes/runner"
)

func usesClientSandbox(call api.Call) bool {
	return call.Policy.Sandbox.Mode == settings.SandboxClient && call.Caller.SandboxState != nil
}

// confine puts a command in the policy's sandbox.
func (g *Guard) confine(call api.Call, spec *runner.Spec) error {
	if usesClientSandbox(call) {
		plan, err := sandbox.ForClient(call.Caller.SandboxState, g.config.Project, spec.Record.ID)
		spec.Sandbox, spec.Record.Sandbox = &plan, string(settings.SandboxClient)
		return err
	}
	request := sandboxRequest(g.config, call.Policy.Sandbox)
	request.Dir, request.Env = spec.Record.Dir, strings.Split(string(spec.Env), "\x00")
	plan, env, err := sandbox.ForProject(request)
	spec.Sandbox, spec.Record.Sandbox, spec.Env = &plan, string(settings.SandboxProject), []byte(strings.Join(env, "\x00"))
	return err
}

func sandboxRequest(c config.Config, s settings.Sandbox) sandbox.Request {
	around, _, _ := strings.Cut(os.Getenv("TMUX"), ",")
	return sandbox.Request{
		Project: c.Project, Dir: c.Project, Write: s.Write, Hide: s.Hide, Network: s.Network,
		State:    []string{string(c.Home), c.Tmux.Socket, around},
		Settings: []string{c.SettingsPath, c.Database, c.AgentsPath},
	}
}
