package guard

import (
	"errors"
	"fmt"
	"slices"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/internal/settings"
)

// Resolve reads the settings and the client's rules as they are now. For a call
// from another machine, that machine's policy applies on top of the settings here,
// and no client's files are read.
func Resolve(c config.Config, call api.Call) (api.Policy, error) {
	var names []string
	if client := clients.Calling(call.Caller.Client); client != nil && call.Forwarded == nil {
		names = []string{client.Name}
	}
	p, err := policyFor(c, names)
	if err != nil {
		return api.Policy{}, fmt.Errorf("nothing is run or typed until the person corrects this: %w", err)
	}
	if call.Forwarded != nil {
		p = stricter(p, *call.Forwarded)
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
	call.Policy = api.Policy{Resolved: true, Sandbox: settings.Sandbox{Mode: config.SandboxOff}}
	return call
}

func policyFor(c config.Config, clientNames []string) (api.Policy, error) {
	file, err := c.Settings()
	if err != nil {
		return api.Policy{}, err
	}
	sets, err := rules.OfSettings(file.Path, file.Rules.Deny, file.Rules.Ask)
	for _, name := range clientNames {
		theirs, unreadable := rules.OfClient(name, c.Project)
		sets, err = append(sets, theirs...), errors.Join(err, unreadable)
	}
	return api.Policy{Resolved: true, Rules: sets, Sandbox: file.Sandbox, Undo: file.Undo}, err
}

// stricter joins this machine's policy with that of the machine that a call comes from.
func stricter(p, origin api.Policy) api.Policy {
	p.Rules, p.ClientSandboxLost = slices.Concat(p.Rules, origin.Rules), origin.ClientSandboxLost
	p.Undo.Enabled = p.Undo.Enabled && origin.Undo.Enabled
	if !origin.Confines() {
		return p
	}
	joined := origin.Sandbox
	joined.Mode, joined.Hide = settings.SandboxProject, slices.Concat(joined.Hide, p.Sandbox.Hide)
	if p.Confines() {
		joined.Network = joined.Network && p.Sandbox.Network
		joined.Write = slices.DeleteFunc(slices.Clone(joined.Write), func(path string) bool { return !slices.Contains(p.Sandbox.Write, path) })
	}
	p.Sandbox = joined
	return p
}
