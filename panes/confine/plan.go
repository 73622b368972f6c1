package confine

// Plan describes a sandbox. Its paths are absolute, and need not exist. Of two
// nested paths, the deeper one decides.
//
// A runner of an earlier release ignores the fields that it does not know, so
// the sandbox must be at least as strict without each of them.
type Plan struct {
	// Program makes the sandbox, and runs with Env.
	Program string   `json:"program"`
	Env     []string `json:"env,omitempty"`
	// ClientArgs, if set, are Program's arguments before the command. The sandbox
	// is then the client's, and the fields from Write on only describe it.
	ClientArgs []string `json:"client_args,omitempty"`
	// Scratch, if set, is where the shell's hook must keep its files, since the
	// client's sandbox cannot be told to allow the usual place.
	Scratch string `json:"scratch,omitempty"`

	// Everything outside Write is read-only.
	Write    []string `json:"write,omitempty"`
	ReadOnly []string `json:"read_only,omitempty"`
	// Reserved are read-only folders that a command may not create either.
	Reserved []string `json:"reserved,omitempty"`
	// Forbidden are files that a command may not leave behind.
	Forbidden []string `json:"forbidden,omitempty"`
	// Hide are files, folders and sockets that cannot be opened at all.
	Hide    []string `json:"hide,omitempty"`
	Network bool     `json:"network,omitempty"`

	// Show are paths inside Hide that can be read all the same.
	Show []string `json:"show,omitempty"`
	// HideNew holds, by folder, patterns of the names that are hidden if they
	// appear there while the command runs. "!" and a name excepts that name.
	HideNew map[string][]string `json:"hide_new,omitempty"`
	// GitConfigs are files of ReadOnly to which git may still add what a branch
	// tracks and where a submodule is.
	GitConfigs []string `json:"git_configs,omitempty"`
	// Shared is a folder, /tmp, in which a command may write beside what others have there.
	Shared string `json:"shared,omitempty"`
	// Records is a folder for what the project's sandboxes know of each other. A
	// command can read it. Without it, GitConfigs and Shared stay read-only.
	Records string `json:"records,omitempty"`
	// Group is the lease of the commands that can see and signal this one.
	Group string `json:"group,omitempty"`
}

// ScratchOr returns the plan's Scratch, or else the usual folder. The plan may be nil.
func (p *Plan) ScratchOr(usual string) string {
	if p == nil || p.Scratch == "" {
		return usual
	}
	return p.Scratch
}
