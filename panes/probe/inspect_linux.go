package probe

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/panes/proc"
	"cuemux/prompts"
)

const getTermios, getUnread = unix.TCGETS, unix.TIOCINQ

// leastQuestionTimeout tells a question with a time limit from a loop that polls
// for a key between its steps.
const leastQuestionTimeout = 5 * time.Second

// inspect asks the kernel what each thread of a process is blocked on.
func (p *Probe) inspect(process proc.Process, job []proc.Process) observation {
	if process.State == proc.Stopped {
		return observation{}
	}
	dir := dirOf(process)
	var seen observation
	var works bool // something other than input can make the process go on
	for _, thread := range dir.threads() {
		call, told := dir.blockedIn(thread)
		if !told {
			return observation{activity: byWaitChannel(process)}
		}
		watch := p.classify(process, call.descriptors)
		timed := call.timeout != endless
		switch {
		case watch.source != Unknown && len(call.descriptors) == 1:
			watch.works = watch.works || timed && call.timeout < leastQuestionTimeout
		case watch.source != Unknown: // An event loop hears of children through a pipe.
			watch.works = watch.works || timed || hasChild(process, job)
		case call.kind == onLock: // Runtimes keep helper threads on timed locks.
			watch.works = timed && thread == strconv.Itoa(process.PID)
		default:
			watch.works = watch.works || timed || call.kind == onWork
		}
		seen.source, seen.relays, works = max(seen.source, watch.source), seen.relays || watch.master, works || watch.works
	}
	switch {
	case seen.source == Unknown:
		return observation{}
	case works, readsBesideWork(process, job, waitsForChild):
		seen.activity = prompts.Listening
	default:
		seen.activity = prompts.Reading
	}
	return seen
}

// watch is what one call's descriptors lead to.
type watch struct {
	// source is the job's input, if it is among them.
	source Source
	// works says that one of them can wake the process with something other than input.
	works bool
	// master says that one is a terminal's master side.
	master bool
}

func (p *Probe) classify(process proc.Process, descriptors []descriptor) (w watch) {
	for _, fd := range descriptors {
		switch file := dirOf(process).descriptor(fd.number); {
		case p.isTerminal(process, file):
			if inForeground(process) {
				w.source, w.works = Terminal, w.works || fd.standing
			}
		case file == "pipe:["+strconv.FormatUint(p.target.Pipe, 10)+"]":
			w.source, w.works = max(w.source, Pipe), w.works || fd.standing
		case strings.HasSuffix(file, "ptmx"):
			w.works, w.master = true, true
		case strings.HasPrefix(file, "socket:"), strings.HasSuffix(file, "inotify"):
			w.works = true
		}
	}
	return w
}

// isTerminal reports whether a file that a process has open is the job's terminal.
// In bubblewrap's sandbox, the controlling terminal is named /dev/console.
func (p *Probe) isTerminal(process proc.Process, file string) bool {
	isControlling := file == "/dev/tty" || file == "/dev/console"
	return file == p.target.TTY || isControlling && terminalOf(process) == p.target.TTY
}

// terminalOf returns the path of a process's controlling pty.
func terminalOf(process proc.Process) string {
	return "/dev/pts/" + strconv.Itoa(int(unix.Minor(process.TTY)))
}

// innerTerminal returns the terminal on which a relay runs its descendants, or "".
func innerTerminal(relay proc.Process, job []proc.Process) string {
	for _, child := range job {
		if child.TTY != 0 && child.TTY != relay.TTY {
			return terminalOf(child)
		}
	}
	return ""
}

// byWaitChannel is the fallback when the kernel hides the system call. Under Yama it still shows
// the kernel function in which a process sleeps; for a setuid program it shows "0".
func byWaitChannel(process proc.Process) prompts.Activity {
	cannotRead := process.State != proc.Sleeping || waitsForChild(process) || sleepsIn(process, "nanosleep", "futex")
	if cannotRead && len(dirOf(process).threads()) == 1 {
		return prompts.Busy
	}
	return prompts.Untold
}

func waitsForChild(process proc.Process) bool { return sleepsIn(process, "do_wait", "sigsuspend") }

func sleepsIn(process proc.Process, functions ...string) bool {
	channel := dirOf(process).read("wchan")
	return slices.ContainsFunc(functions, func(name string) bool { return strings.Contains(channel, name) })
}

// ignoredSignals returns a mask with bit n-1 set for signal n.
func ignoredSignals(process proc.Process) uint64 {
	_, rest, _ := strings.Cut(dirOf(process).read("status"), "SigIgn:\t")
	mask, _, _ := strings.Cut(rest, "\n")
	ignored, _ := strconv.ParseUint(mask, 16, 64)
	return ignored
}
