package guard

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/internal/sandbox"
	"cuemux/orchestrator/internal/settings"
	"cuemux/panes/runner"
	"cuemux/store"
)

// sandboxFor returns a call's sandbox. The modes off and project are the person's
// own choice. Otherwise the client's sandbox counts, and the settings add to it.
// client and state are nil for a caller that has none.
func sandboxFor(own settings.Sandbox, client *clients.Client, state sandbox.CodexState, project string) api.Sandbox {
	s := api.Sandbox{Mode: settings.SandboxProject, Limits: sandbox.Limits{Write: own.Write, Hide: own.Hide, Network: own.Network == nil || *own.Network}}
	if own.Mode == settings.SandboxOff || own.Mode == settings.SandboxProject {
		s.Mode = own.Mode
		return s
	}
	var theirs sandbox.Limits
	isOn := false
	switch {
	case state != nil && (own.Mode == settings.SandboxClient || !own.IsOn() && !state.IsOff()):
		s.Mode, s.Follows = settings.SandboxClient, clients.Codex.Name
		return s
	case state != nil:
		theirs, isOn = state.Limits(project), !state.IsOff()
	case client != nil:
		theirs, isOn = client.Sandbox(project)
	}
	if !isOn {
		if !own.IsOn() {
			s.Mode = settings.SandboxOff
		}
		return s
	}
	theirs = theirs.Portable(project)
	theirs.Write, theirs.Hide = slices.Concat(theirs.Write, own.Write), slices.Concat(theirs.Hide, own.Hide)
	if own.Network != nil {
		theirs.Network = *own.Network
	}
	s.Limits, s.Follows = theirs, cmp.Or(client, clients.Codex).Name
	return s
}

// stricterSandbox joins this machine's sandbox with that of the machine that a call comes from.
func stricterSandbox(here, origin api.Sandbox) api.Sandbox {
	if origin.Mode == settings.SandboxOff {
		return here
	}
	origin.Mode, origin.Hide = settings.SandboxProject, slices.Concat(origin.Hide, here.Hide)
	if here.Mode != settings.SandboxOff {
		origin.Network = origin.Network && here.Network
		origin.Write = slices.DeleteFunc(slices.Clone(origin.Write), func(path string) bool { return !slices.Contains(here.Write, path) })
	}
	return origin
}

// MayConfine reports whether commands from a client, known by the name that it
// gave, can be expected to run in a sandbox.
func MayConfine(c config.Config, clientName string) bool {
	file, _ := c.Settings() // calls report a mistake
	client := clients.Calling(clientName)
	// Codex sends its sandbox only with each call, so it is assumed to have one.
	return client == clients.Codex && file.Sandbox.Mode != settings.SandboxOff || sandboxFor(file.Sandbox, client, nil, c.Project).Mode != settings.SandboxOff
}

func usesClientSandbox(call api.Call) bool { return call.Policy.Sandbox.Mode == settings.SandboxClient }

// confine puts a command in the policy's sandbox.
func (g *Guard) confine(call api.Call, spec *runner.Spec) error {
	if usesClientSandbox(call) {
		plan, err := sandbox.ForClient(sandbox.CodexState(call.Caller.SandboxState), call.Caller.SandboxProgram, g.config.Project, spec.Record.ID)
		spec.Sandbox, spec.Record.Sandbox = &plan, string(settings.SandboxClient)
		return err
	}
	request := g.sandboxRequest(call.Policy, cmp.Or(call.Root, g.config.Project), spec.Record.Dir)
	g.sandboxes.Add(spec.Record.ID, request)
	request.Env = strings.Split(string(spec.Env), "\x00")
	plan, env, err := sandbox.ForProject(request)
	spec.Sandbox, spec.Record.Sandbox, spec.Env = &plan, string(settings.SandboxProject), []byte(strings.Join(env, "\x00"))
	return err
}

// sandboxRequest describes a command's sandbox. Rules that deny reading or editing a file become
// hidden and read-only paths, so that they bind every program.
func (g *Guard) sandboxRequest(p api.Policy, project, dir string) sandbox.Request {
	around, _, _ := strings.Cut(os.Getenv("TMUX"), ",")
	r := sandbox.Request{
		Project: project, Origin: g.config.Project, Dir: dir, Limits: p.Sandbox.Limits, MayHoldHome: p.Sandbox.Follows != "",
		State:    []string{string(g.config.Home), g.config.Tmux.Socket, around},
		Settings: []string{g.config.SettingsPath, g.config.Database, g.config.AgentsPath},
		Clients:  clients.Protected(),
	}
	for _, client := range clients.All {
		r.Settings = append(r.Settings, client.Folder())
	}
	for _, rule := range p.Rules.List() {
		if rule.Files == nil || rule.Decision != rules.Deny {
			continue
		}
		globs := rule.Files.Globs()
		for _, except := range rule.Files.Except {
			for _, glob := range (rules.Files{Pattern: except, Roots: rule.Files.Roots}).Globs() {
				globs = append(globs, "!"+glob)
			}
		}
		if rule.Files.Access == rules.Read {
			r.Hide = append(slices.Clip(r.Hide), globs...)
		} else {
			r.ReadOnly = append(slices.Clip(r.ReadOnly), globs...)
		}
	}
	return r
}

// ExplainSandbox says what a task's sandbox has refused it, going by its output, or returns "".
func (g *Guard) ExplainSandbox(record store.Record, output string, failed bool) string {
	switch settings.SandboxMode(record.Sandbox) {
	case settings.SandboxProject:
		return sandbox.Explain(output, failed, func() sandbox.Request {
			if request, isKnown := g.sandboxes.Get(record.ID); isKnown {
				return request
			}
			p, _, _ := policyFor(g.config, record.Project, nil, nil) // another process has started it
			return g.sandboxRequest(p, record.Project, record.Dir)
		})
	case settings.SandboxClient:
		if sandbox.MayHaveStopped(output, failed) {
			return "this ran in the client's sandbox, which may have caused the error; Codex's sandbox_mode and sandbox_workspace_write decide"
		}
	}
	return ""
}
