package probe

import (
	"slices"

	"cuemux/panes/proc"
	"cuemux/prompts"
)

// sight is what one process does about the job's input.
type sight struct {
	activity prompts.Activity
	source   Source
	process  proc.Process
	// relays says that the process also watches a terminal of its own making.
	relays bool
	// alone says that the job has nothing else but shells that wait for children.
	alone bool
}

// sight returns the job's likeliest reader and the modes in which it reads.
func (p *Probe) sight(display prompts.Display) (sight, modes) {
	job := p.processes()
	seen := p.observe(job)
	seen.alone = !slices.ContainsFunc(job, func(other proc.Process) bool { return other.PID != seen.process.PID && !isParentShell(other, job) })
	// script and sudo always listen, for a program on a terminal further in.
	// On the alternate screen the relay may be a program in its own right.
	if seen.relays && !display.AltScreen {
		if tty := innerTerminal(seen.process, job); tty != "" {
			inner := sight{process: seen.process}
			if !hasUnreadInput(tty) {
				inner = (&Probe{target: Target{TTY: tty}}).observe(job)
			}
			inner.source = seen.source
			return inner, modesAt(tty)
		}
	}
	modes := modesOf(int(p.target.Terminal))
	if seen.activity == prompts.Busy && (modes.raw || modes.noEcho) {
		if i := slices.IndexFunc(job, lendsTerminal); i >= 0 {
			seen = sight{activity: prompts.Untold, process: job[i]}
		}
	}
	return seen, modes
}

// lendsTerminal knows the programs that have a daemon outside the job read the
// terminal for them: gpg-agent's pinentry, ssh's shared connection, a server.
func lendsTerminal(process proc.Process) bool {
	return process.State == proc.Sleeping &&
		slices.Contains([]string{"gpg", "gpg2", "gpgsm", "ssh", "tmux: client", "screen", "emacsclient"}, process.Name)
}

// processes returns the job, parents first, without the background process
// groups to which the terminal gives no input.
func (p *Probe) processes() []proc.Process {
	job := proc.Descendants(p.target.Root)
	if p.target.IncludeRoot {
		if root, err := proc.Get(p.target.Root); err == nil && root.State != proc.Zombie {
			job = slices.Insert(job, 0, root)
		}
	}
	if p.target.Pipe != 0 { // Any group can read a pipe: timeout(1) makes its own.
		return job
	}
	return slices.DeleteFunc(job, func(process proc.Process) bool { return !inForeground(process) })
}

func inForeground(process proc.Process) bool {
	return process.Foreground <= 0 || process.Group == process.Foreground
}

// observe returns the strongest sign of a wait in the job. Among equals the
// terminal's reader wins over the pipe's, and then the youngest process.
func (p *Probe) observe(job []proc.Process) sight {
	var best sight
	for _, process := range job {
		seen := sight{activity: byName(process, job)}
		if !p.reduced {
			seen = p.inspect(process, job)
		}
		seen.process = process
		if seen.activity > best.activity || seen.activity == best.activity && seen.source >= best.source {
			best = seen
		}
	}
	return best
}

// byName is all that a bare process table tells: sleep reads nothing, and a
// process with children has most likely left the reading to them.
func byName(process proc.Process, job []proc.Process) prompts.Activity {
	if process.State == proc.Stopped || process.Name == "sleep" || isParentShell(process, job) {
		return prompts.Busy
	}
	return prompts.Untold
}

func isParentShell(process proc.Process, job []proc.Process) bool {
	return prompts.IsShell(process.Name) && hasChild(process, job)
}

func hasChild(parent proc.Process, job []proc.Process) bool {
	return slices.ContainsFunc(job, func(p proc.Process) bool { return p.Parent == parent.PID })
}
