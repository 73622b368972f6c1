package probe

import (
	"cuemux/panes/proc"
	"cuemux/prompts"
)

// inspectReduced uses only what macOS tells: the process table, and who is
// blocked on a pipe. It cannot see who reads a terminal.
func (p *Probe) inspectReduced(process proc.Process, job []proc.Process) observation {
	// sleep reads nothing, and a shell with children has most likely left the
	// reading to them.
	if process.State == proc.Stopped || process.Name == "sleep" || isParentShell(process, job) {
		return observation{activity: prompts.Busy}
	}
	if p.target.Pipe == 0 {
		return observation{activity: prompts.Untold}
	}
	wait, err := stdinPipe(process)
	// The pipe's flag outlasts an interrupted read, so a change of the terminal's
	// modes is the better sign of where the process reads.
	modes := modesOf(int(p.target.Terminal))
	if err != nil || modes.raw || modes.noEcho {
		return observation{activity: prompts.Untold}
	}
	onlyWaits := func(other proc.Process) bool { return isParentShell(other, job) }
	switch {
	case wait.Inode != p.target.Pipe || !wait.Starved || wait.Blocked == 0:
		return observation{activity: prompts.Untold}
	case wait.Threads > 1, readsBesideWork(process, job, onlyWaits): // Other threads may be serving.
		return observation{activity: prompts.Listening, source: Pipe}
	}
	return observation{activity: prompts.Reading, source: Pipe}
}
