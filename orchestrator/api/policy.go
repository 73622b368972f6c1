package api

import (
	"encoding/json"

	"cuemux/orchestrator/internal/environ"
	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/internal/sandbox"
	"cuemux/orchestrator/internal/settings"
)

// Policy is the rules and the sandbox that apply to one call. The zero value
// allows nothing, so a call whose policy was never resolved cannot run or type.
type Policy struct {
	Resolved bool
	// Agent names the client that calls, through a tool or the command line. It is "" for a person.
	Agent string `json:",omitempty"`
	// Rules holds no empty set.
	Rules   RuleSets
	Sandbox Sandbox
	// Environment limits what commands inherit on this machine. Like ssh, a host has its own.
	Environment *environ.Policy `json:"-"`
	// ClientSandboxLost means that the client has a sandbox of its own, which cannot be applied on
	// this host.
	ClientSandboxLost bool
	// Undo says whether commands get checkpoints.
	Undo settings.Undo
	// Approved means that the person has allowed every step of the call, so that
	// none is asked about or confined. Denials still hold.
	Approved bool `json:"-"`
}

// Sandbox says how a call's commands are confined.
type Sandbox struct {
	// Mode is resolved: off, project or client. It is client only if the call carries Codex's
	// sandbox.
	Mode settings.SandboxMode
	// Limits are those of the mode project.
	sandbox.Limits
	// Follows names the client whose sandbox settings this one mirrors, if any.
	Follows string `json:",omitempty"`
}

// Confines reports whether commands run in a sandbox.
func (p Policy) Confines() bool { return p.Sandbox.Mode != settings.SandboxOff }

// IsEmpty reports whether no rule and no sandbox applies.
func (p Policy) IsEmpty() bool { return len(p.Rules) == 0 && !p.Confines() }

// RuleSets is compiled rules. They travel as their texts.
type RuleSets []rules.Set

// List returns the rules of all the sets.
func (sets RuleSets) List() (list []rules.Rule) {
	for _, set := range sets {
		list = append(list, set.Rules()...)
	}
	return list
}

// MarshalJSON writes the sets as one list.
func (sets RuleSets) MarshalJSON() ([]byte, error) { return json.Marshal(sets.List()) }

// UnmarshalJSON compiles a list into one set.
func (sets *RuleSets) UnmarshalJSON(data []byte) error {
	var list []rules.Rule
	if err := json.Unmarshal(data, &list); err != nil {
		return err
	}
	set, err := rules.Compile(list)
	if len(set) > 0 {
		*sets = RuleSets{set}
	}
	return err
}
