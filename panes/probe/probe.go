// Package probe finds out whether a job waits for a person. It gathers what
// the kernel and the terminal tell, and leaves the judgement to prompts.Judge.
//
// A look starts no program, takes no input away and never blocks. It reports
// no wait while input lies unread. Where the kernel tells less (macOS, setuid
// programs, Yama) the finding rests on modes, silence and text, and is not
// Certain. CUEMUX_EVIDENCE=reduced makes Linux tell as little as macOS.
package probe

import (
	"os"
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
}

// Source is where a job takes its input from.
type Source byte

// The sources of input.
const (
	Unknown Source = iota
	Pipe
	Terminal
)

// Finding is the result of one look.
type Finding struct {
	Waiting prompts.Waiting
	// Reads is where input should go now; a guess unless a process reads.
	Reads Source
	// Certain says that the kernel's evidence decided Waiting.
	Certain bool
	// Activity is the kernel's word, whatever the text and the silence. It is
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

// Probe looks at one job. It is not safe for concurrent use.
type Probe struct {
	target          Target
	reduced         bool
	wroteOnTerminal bool
	// reading is what the last look found.
	reading bool
	// answered is the display whose prompt has had its answer.
	answered *prompts.Display
	script   script
}

// New returns a probe of target, whose descriptor stays the caller's.
func New(target Target) *Probe {
	return &Probe{target: target, reduced: os.Getenv("CUEMUX_EVIDENCE") == "reduced"}
}

// Answered tells the probe that input was sent while display showed. Until the
// output changes, that display is weak evidence: a pipe echoes nothing, and the
// far end of ssh takes its time.
func (p *Probe) Answered(display prompts.Display) { p.answered = &display }

// Wrote tells the probe where the latest output went. Without the kernel's word,
// a program that asks on the terminal is taken to read its answer there.
func (p *Probe) Wrote(onTerminal bool) { p.wroteOnTerminal = onTerminal }

// roundTrip is how long a program in raw mode may take to show any response.
const roundTrip = time.Second

// Foreground returns the processes that input can reach, parents first.
func (p *Probe) Foreground() []proc.Process { return p.processes() }

// Look reports the job's state, given what its output shows and the time since
// its last output or input.
func (p *Probe) Look(display prompts.Display, quiet time.Duration) Finding {
	// Input on its way leaves the reader looking asleep. Asking for it delivers
	// it, so this comes first.
	unread := hasUnreadInput(p.target.TTY)
	seen, modes := p.sight(display)
	if seen.activity == prompts.Reading && !p.reading {
		// Threads are seen one by one, and work may have passed between them.
		seen, modes = p.sight(display)
	}
	if seen.source == Unknown {
		seen.source = Terminal
		askedOnTerminal := p.wroteOnTerminal && display.Line != "" && seen.activity == prompts.Untold
		if p.target.Pipe != 0 && !modes.raw && !modes.noEcho && !askedOnTerminal {
			seen.source = Pipe
		}
	}
	if unread && seen.source == Terminal {
		seen.activity = prompts.Busy
	}
	p.reading = seen.activity == prompts.Reading
	evidence := prompts.Evidence{Activity: seen.activity, Program: seen.process.Name, Display: display, Quiet: quiet}
	if seen.source == Terminal {
		evidence.Raw, evidence.NoEcho = modes.raw, modes.noEcho
	}
	if seen.activity == prompts.Reading && seen.source == Pipe || seen.activity == prompts.Untold && seen.alone {
		evidence.Script = p.readsOf(seen.process)
		evidence.Stalled = time.Since(p.script.since) > stallTime
	} else {
		p.script.since = time.Time{}
	}
	switch {
	case p.answered == nil || *p.answered != display:
		p.answered = nil
	case !evidence.Raw:
		evidence.Display.Line = ""
	case !p.reading:
		evidence.Quiet -= roundTrip
	}
	return Finding{
		Waiting:  prompts.Judge(evidence),
		Reads:    seen.source,
		Certain:  seen.activity == prompts.Busy || seen.activity == prompts.Reading,
		Activity: seen.activity,
		Process:  seen.process,
		Raw:      modes.raw,
		NoEcho:   modes.noEcho,
		Editing:  modes.editing,
		Secret:   evidence.Kind() == prompts.Password || seen.source == Pipe && evidence.Script.Silent > 0,
	}
}
