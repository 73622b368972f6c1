package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/internal/settings"
)

// policy is the rules and the sandbox that apply to one call.
type policy struct {
	// rules holds no empty set.
	rules   []rules.Set
	sandbox settings.Sandbox
	// overMCP is false on the command line. A process there that can reach a
	// terminal is outside the sandbox already, so it needs no approval to leave it.
	overMCP bool
	// clientSandboxLost means that the client's sandbox stayed on another machine.
	clientSandboxLost bool
}

func (p policy) confines() bool { return p.sandbox.Mode != SandboxOff }
func (p policy) isEmpty() bool  { return len(p.rules) == 0 && !p.confines() }

// policy reads the settings and the client's rules as they are now.
func (c Config) policy(ctx context.Context) (policy, error) {
	origin, forwarded := ctx.Value(policyKey{}).(policy)
	var clients []string
	if !forwarded {
		clients = []string{CallerOf(ctx).Client}
	}
	p, err := c.policyFor(clients)
	if err != nil {
		return p, fmt.Errorf("nothing is run or typed until the person corrects this: %w", err)
	}
	p.overMCP = ctx.Value(callerKey{}) != nil
	if forwarded {
		p.add(origin)
	}
	return p, nil
}

func (c Config) policyFor(clients []string) (policy, error) {
	file, err := c.Settings()
	if err != nil {
		return policy{}, err
	}
	sets, err := rules.OfSettings(file.Path, file.Rules.Deny, file.Rules.Ask)
	for _, client := range clients {
		theirs, unreadable := rules.OfClient(client, c.Project)
		sets, err = append(sets, theirs...), errors.Join(err, unreadable)
	}
	return policy{rules: sets, sandbox: file.Sandbox}, err
}

// add joins the policy of the machine that a call comes from. The stricter wins.
func (p *policy) add(origin policy) {
	p.rules = append(p.rules, origin.rules...)
	p.overMCP, p.clientSandboxLost = origin.overMCP, origin.clientSandboxLost
	if !origin.confines() {
		return
	}
	joined := origin.sandbox
	joined.Mode, joined.Hide = settings.SandboxProject, slices.Concat(joined.Hide, p.sandbox.Hide)
	if p.confines() {
		joined.Network = joined.Network && p.sandbox.Network
		joined.Write = slices.DeleteFunc(slices.Clone(joined.Write), func(path string) bool { return !slices.Contains(p.sandbox.Write, path) })
	}
	p.sandbox = joined
}

// Confines reports whether this call's commands run in a sandbox. It also says
// yes while the settings cannot be read.
func (ts *Tasks) Confines(ctx context.Context) bool {
	p, err := ts.config.policy(ctx)
	return err != nil || p.confines()
}

type policyKey struct{}

// sentPolicy is a policy on its way to a host.
type sentPolicy struct {
	Version           int              `json:"v"`
	Rules             []rules.Rule     `json:"rules,omitempty"`
	Sandbox           settings.Sandbox `json:"sandbox"`
	OverMCP           bool             `json:"over_mcp,omitempty"`
	ClientSandboxLost bool             `json:"client_sandbox_lost,omitempty"`
}

const policyVersion = 1

// ExportPolicy returns this call's rules and sandbox, for [WithPolicy] on a host.
func (ts *Tasks) ExportPolicy(ctx context.Context) (json.RawMessage, error) {
	p, err := ts.config.policy(ctx)
	if err != nil {
		return nil, err
	}
	sent := sentPolicy{Version: policyVersion, Sandbox: p.sandbox, OverMCP: p.overMCP, ClientSandboxLost: p.usesClientSandbox(ctx)}
	for _, set := range p.rules {
		sent.Rules = append(sent.Rules, set.Rules()...)
	}
	return json.Marshal(sent)
}

// WithPolicy returns the context for a call from another machine. That machine's
// policy applies on top of the settings here, and no client's files are read.
func WithPolicy(ctx context.Context, exported json.RawMessage) (context.Context, error) {
	sent := sentPolicy{Version: policyVersion, Sandbox: settings.Sandbox{Mode: SandboxOff}, OverMCP: true}
	if len(exported) > 0 {
		if err := json.Unmarshal(exported, &sent); err != nil {
			return ctx, fmt.Errorf("the caller's rules cannot be read: %w", err)
		}
	}
	if sent.Version != policyVersion {
		return ctx, fmt.Errorf("the caller's rules have version %d, and this cuemux reads %d", sent.Version, policyVersion)
	}
	p := policy{sandbox: sent.Sandbox, overMCP: sent.OverMCP, clientSandboxLost: sent.ClientSandboxLost}
	set, err := rules.Compile(sent.Rules)
	if len(set) > 0 {
		p.rules = []rules.Set{set}
	}
	return context.WithValue(ctx, policyKey{}, p), err
}
