package probe

import (
	"slices"
	"syscall"

	"cuemux/panes/proc"
	"cuemux/prompts"
)

// observation is what one process does about the job's input.
type observation struct {
	activity prompts.Activity
	source   Source
	process  proc.Process
	// relays says that the process also watches a terminal of its own making.
	relays bool
	// alone says that the job has nothing else but shells that wait for children.
	alone bool
}

// findReader returns the job's likeliest reader and the modes in which it reads.
func (p *Probe) findReader(display prompts.Display) (observation, modes) {
	job := p.reachable()
	reader := p.observe(job)
	reader.alone = !slices.ContainsFunc(job, func(other proc.Process) bool {
		return other.PID != reader.process.PID && !isParentShell(other, job)
	})
	// script and sudo always listen, on behalf of a program on an inner terminal, so look at that
	// one. On the alternate screen the relay may be a program in its own right.
	if reader.relays && !display.AltScreen {
		if tty := innerTerminal(reader.process, job); tty != "" {
			inner := observation{process: reader.process}
			if !hasUnreadInput(tty) {
				inner = (&Probe{target: Target{TTY: tty}}).observe(job)
			}
			inner.source = reader.source
			return inner, modesAt(tty)
		}
	}
	modes := modesOf(int(p.target.Terminal))
	if reader.activity == prompts.Busy && (modes.raw || modes.noEcho) {
		if i := slices.IndexFunc(job, lendsTerminal); i >= 0 {
			reader = observation{activity: prompts.Untold, process: job[i]}
		}
	}
	return reader, modes
}

// lendsTerminal recognises the programs that have a daemon outside the job read
// the terminal for them: gpg-agent's pinentry, ssh's shared connection, a server.
func lendsTerminal(process proc.Process) bool {
	return process.State == proc.Sleeping &&
		slices.Contains([]string{"gpg", "gpg2", "gpgsm", "ssh", "tmux: client", "screen", "emacsclient"}, process.Name)
}

// reachable reads the job's processes, parents first, and returns them without
// the background process groups to which the terminal gives no input.
func (p *Probe) reachable() []proc.Process {
	if p.reduced && p.device != 0 {
		p.job = proc.DescendantsOn(p.device, p.target.Root)
	} else {
		p.job = proc.Descendants(p.target.Root)
	}
	if p.target.IncludeRoot {
		if root, err := proc.Get(p.target.Root); err == nil && root.State != proc.Zombie {
			p.job = slices.Insert(p.job, 0, root)
		}
	}
	if p.target.Pipe != 0 { // Any group can read a pipe: timeout(1) makes its own.
		return p.job
	}
	return slices.DeleteFunc(slices.Clone(p.job), func(process proc.Process) bool { return !inForeground(process) })
}

func inForeground(process proc.Process) bool {
	return process.Foreground <= 0 || process.Group == process.Foreground
}

// observe returns the strongest sign of a wait in the job. Among equals the
// terminal's reader wins over the pipe's, and then the youngest process.
func (p *Probe) observe(job []proc.Process) observation {
	inspect := p.inspect
	if p.reduced {
		inspect = p.inspectReduced
	}
	var best observation
	for _, process := range job {
		seen := inspect(process, job)
		seen.process = process
		if seen.activity > best.activity || seen.activity == best.activity && seen.source >= best.source {
			best = seen
		}
	}
	return best
}

// readsBesideWork recognises `cat & make`, where the job goes on without input.
func readsBesideWork(reader proc.Process, job []proc.Process, onlyWaits func(proc.Process) bool) bool {
	works := func(p proc.Process) bool { return !startedInBackground(p) && !onlyWaits(p) }
	return len(job) > 1 && startedInBackground(reader) && slices.ContainsFunc(job, works)
}

// startedInBackground recognises a script's "&": a shell without job control
// makes such a child ignore SIGINT and SIGQUIT.
func startedInBackground(process proc.Process) bool {
	const keyboard = 1<<(syscall.SIGINT-1) | 1<<(syscall.SIGQUIT-1)
	return ignoredSignals(process)&keyboard == keyboard
}

func isParentShell(process proc.Process, job []proc.Process) bool {
	return prompts.IsShell(process.Name) && hasChild(process, job)
}

func hasChild(parent proc.Process, job []proc.Process) bool {
	return slices.ContainsFunc(job, func(p proc.Process) bool { return p.Parent == parent.PID })
}
