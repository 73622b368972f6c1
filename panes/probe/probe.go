// Package probe finds out whether a job waits for a person. It gathers what
// the kernel and the terminal tell, and leaves the judgement to prompts.Judge.
//
// A probe starts no program, takes no input away and never blocks. It reports
// no wait while input lies unread. Where the kernel tells less (macOS, setuid
// programs, Yama) the finding rests on modes, silence and text, and is not
// Certain. CUEMUX_EVIDENCE=reduced makes Linux tell as little as macOS.
package probe

import (
	"time"

	"cuemux/panes/proc"
	"cuemux/prompts"
)

// Target is a job and the ways in which input reaches it.
type Target struct {
	// Root's descendants are the job, with Root itself under IncludeRoot.
	Root        int
	IncludeRoot bool
	// Terminal is a descriptor of either side of the job's terminal, and TTY
	// the path of the job's side.
	Terminal uintptr
	TTY      string
	// Pipe is the inode of the job's stdin, when that is a pipe.
	Pipe uint64
	// Dir is where the job began, for systems that do not tell a process's folder.
	Dir string
	// Command is the text of a task, which is not among its shell's arguments.
	Command string
	// Watchers is as in [prompts.Evidence].
	Watchers bool
}

// Source is where a job takes its input from.
type Source byte

// The sources of input.
const (
	Unknown Source = iota
	Pipe
	Terminal
)

// Finding is the result of one Look.
type Finding struct {
	Waiting prompts.Waiting
	// Reads is where input should go now; a guess unless a process reads.
	Reads Source
	// Certain says that the kernel's evidence decided Waiting.
	Certain bool
	// Activity is what the kernel tells, whatever the text and the silence. It is
	// Busy while input lies unread.
	Activity prompts.Activity
	// Process reads the input, or else is the foreground's youngest process.
	// Its PID is 0 when the job has no process.
	Process proc.Process
	// Raw and NoEcho are the modes of the terminal.
	Raw, NoEcho bool
	// Editing says that the modes are those of a shell's line editor.
	Editing bool
	// Secret says that what is typed now must not be kept, even if the silence
	// is still too short for Waiting to say Password.
	Secret bool
}

// Relayed reports whether input goes to a program that is out of sight, as behind ssh.
func (f Finding) Relayed() bool {
	return f.Raw && f.Activity != prompts.Reading && prompts.IsRelay(f.Process.Name)
}

// Probe inspects one job. It is not safe for concurrent use.
type Probe struct {
	target Target
	// With reduced evidence, only the processes of the terminal device are read.
	reduced bool
	device  uint64

	wroteOnTerminal bool
	// job and reading are what the last Look found.
	job     []proc.Process
	reading bool
	// answered is the display whose prompt has had its answer.
	answered *prompts.Display
	// over says that this prompt has ended, though it still shows.
	over   bool
	script script
}

// New returns a probe of target, whose descriptor stays the caller's.
func New(target Target) *Probe {
	p := &Probe{target: target, reduced: proc.Reduced()}
	if p.reduced {
		p.device = deviceOf(target.TTY)
	}
	return p
}

// Answered tells the probe that input was sent while display showed. Until the
// output changes, that display is weak evidence: a pipe echoes nothing, and the
// far end of ssh takes its time.
func (p *Probe) Answered(display prompts.Display) { p.answered, p.over = &display, false }

// Over is Answered for a prompt that is known to have ended. It does not count again.
func (p *Probe) Over(display prompts.Display) { p.answered, p.over = &display, true }

// Wrote tells the probe where the latest output went. Where the kernel does not
// tell, a program that asks on the terminal is taken to read its answer there.
func (p *Probe) Wrote(onTerminal bool) { p.wroteOnTerminal = onTerminal }

// roundTrip is how long a program in raw mode may take to show any response.
const roundTrip = time.Second

// Foreground returns the processes that input can reach, parents first.
func (p *Probe) Foreground() []proc.Process { return p.reachable() }

// Processes returns the whole job as the last Look found it, parents first.
func (p *Probe) Processes() []proc.Process { return p.job }

// Look reports the job's state, given what its output shows and the time since
// its last output or input.
func (p *Probe) Look(display prompts.Display, quiet time.Duration) Finding {
	// A reader still sleeps while its input is on the way. Polling the terminal
	// delivers that input, so this comes first.
	unread := hasUnreadInput(p.target.TTY)
	reader, modes := p.findReader(display)
	if reader.activity == prompts.Reading && !p.reading {
		// Look again: threads are inspected one by one, and work may have moved from one to
		// another meanwhile.
		reader, modes = p.findReader(display)
	}
	if reader.source == Unknown {
		reader.source = p.guessSource(reader, modes, display)
	}
	if unread && reader.source == Terminal {
		reader.activity = prompts.Busy
	}
	p.reading = reader.activity == prompts.Reading
	evidence := p.evidence(reader, modes, display, quiet)
	return Finding{
		Waiting:  prompts.Judge(evidence),
		Reads:    reader.source,
		Certain:  reader.activity == prompts.Busy || reader.activity == prompts.Reading,
		Activity: reader.activity,
		Process:  reader.process,
		Raw:      modes.raw,
		NoEcho:   modes.noEcho,
		Editing:  modes.editing,
		Secret:   evidence.Kind() == prompts.Password || reader.source == Pipe && evidence.Script.Silent > 0,
	}
}

// guessSource says where input should go while no process is seen to read.
func (p *Probe) guessSource(reader observation, modes modes, display prompts.Display) Source {
	askedOnTerminal := p.wroteOnTerminal && display.Line != "" && reader.activity == prompts.Untold
	if p.target.Pipe == 0 || modes.raw || modes.noEcho || askedOnTerminal {
		return Terminal
	}
	return Pipe
}

func (p *Probe) evidence(reader observation, modes modes, display prompts.Display, quiet time.Duration) prompts.Evidence {
	evidence := prompts.Evidence{Activity: reader.activity, Program: reader.process.Name, Display: display, Quiet: quiet, Watchers: p.target.Watchers}
	if reader.source == Terminal {
		evidence.Raw, evidence.NoEcho = modes.raw, modes.noEcho
	}
	readsPipe := reader.activity == prompts.Reading && reader.source == Pipe
	mayReadUnseen := reader.activity == prompts.Untold && reader.alone
	if readsPipe || mayReadUnseen {
		evidence.Script = p.readsOf(reader.process)
		evidence.Stalled = time.Since(p.script.since) > stallTime
	} else {
		p.script.since = time.Time{}
	}
	switch {
	case p.answered == nil || *p.answered != display:
		p.answered = nil
	case !evidence.Raw, p.over:
		evidence.Display.Line = ""
	case !p.reading:
		evidence.Quiet -= roundTrip
	}
	return evidence
}
