package guard

import (
	"cmp"
	"fmt"
	"slices"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/internal/sandbox"
)

// Resolve reads the settings and the client's rules as they are now. For a call
// from another machine, that machine's policy applies on top of the settings here,
// and no client's files are read.
func Resolve(c config.Config, call api.Call) (api.Policy, error) {
	var from []*clients.Client
	agent, project := agentBehind(c, call)
	if client := clients.Calling(agent); client != nil && call.Forwarded == nil {
		from = append(from, client)
	}
	p, _, err := policyFor(c, cmp.Or(project, call.Root, c.Project), from, sandbox.CodexState(call.Caller.SandboxState))
	if p.Agent = agent; err == nil && len(from) > 0 && call.Caller.Client == "" {
		// The command line is in its client's sandbox already, or was allowed to leave it.
		file, _ := c.Settings()
		p.Sandbox = sandboxFor(file.Sandbox, nil, nil, c.Project)
	}
	if err != nil {
		return api.Policy{}, fmt.Errorf("nothing is run or typed until the person corrects this: %w", err)
	}
	if call.Forwarded != nil {
		origin := *call.Forwarded
		origin.Rules = rules.OnThisMachine(origin.Rules, c.Project)
		p = stricter(p, origin)
	}
	return p, nil
}

// ForHost returns the policy that goes with a call to another machine.
func ForHost(c config.Config, call api.Call) (_ *api.Policy, err error) {
	call.Policy, err = Resolve(c, call)
	call.Policy.ClientSandboxLost = usesClientSandbox(call)
	return &call.Policy, err
}

// Own returns the call for what cuemux itself runs or types, such as a sign-in to
// a host or the keys that stop a worker. No rule or sandbox applies to it.
func Own(call api.Call) api.Call {
	call.Policy = api.Policy{Resolved: true, Sandbox: api.Sandbox{Mode: config.SandboxOff}}
	return call
}

// policyFor builds a policy from the settings and the given clients' files. It also returns the
// mistakes in those files, which do not stop a call. If root is a worktree to which the agent has
// moved, its rules apply on top of the project's.
func policyFor(c config.Config, root string, from []*clients.Client, state sandbox.CodexState) (p api.Policy, mistakes []string, err error) {
	file, err := c.Settings()
	if err != nil {
		return p, nil, err
	}
	p = api.Policy{Resolved: true, Sandbox: sandboxFor(file.Sandbox, cmp.Or(from...), state, c.Project), Undo: file.Undo}
	projects := slices.Compact([]string{c.Project, root})
	p.Rules, err = rules.OfSettings(file.Path, projects, file.Rules.Deny, file.Rules.Ask)
	for _, client := range from {
		for _, project := range projects {
			theirs, more := client.Rules(project)
			p.Rules, mistakes = append(p.Rules, theirs...), append(mistakes, more...)
		}
		p.Environment = client.Environment(c.Project)
	}
	return p, mistakes, err
}

// stricter joins this machine's policy with that of the machine that a call comes from.
func stricter(p, origin api.Policy) api.Policy {
	p.Rules, p.ClientSandboxLost = slices.Concat(p.Rules, origin.Rules), origin.ClientSandboxLost
	p.Undo.Enabled = p.Undo.Enabled && origin.Undo.Enabled
	p.Sandbox = stricterSandbox(p.Sandbox, origin.Sandbox)
	return p
}
