package api

import (
	"fmt"

	"cuemux/orchestrator/memory"
)

// CheckHealth finds out how commands would run.
type CheckHealth struct{ reads[Health] }

// Health says how commands would run now.
type Health struct {
	Platform, Project, Preset, Backend, Shell string
	// Attach is the command with which a person watches.
	Attach    string
	LiveTasks int
	Neverhang memory.Status
	Alan      memory.Stats
	// Hosts holds the state of the link to each host, by name.
	Hosts map[string]string
	// Problems says what is degraded, and why.
	Problems []string
}

func (h Health) String() string {
	return fmt.Sprintf("%s, in %s, with %s on %s", h.Platform, h.Project, h.Shell, h.Backend)
}

// QueryHistory asks how commands like this one have fared.
type QueryHistory struct {
	reads[memory.Knowledge]
	Command string
}

// CountHistory asks for the history's size and age.
type CountHistory struct{ reads[memory.Stats] }

// ListCircuits lists the commands that have timed out.
type ListCircuits struct{ reads[memory.Status] }

// ResetCircuit unblocks one command, or with "" all.
type ResetCircuit struct {
	acts[CircuitsReset]
	Command string
}

// CircuitsReset counts the patterns that were cleared.
type CircuitsReset struct {
	Count int
	// Unsaved says why other servers will not learn of it, or is "".
	Unsaved string
}
