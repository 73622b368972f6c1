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

const getTermios = unix.TCGETS

// patientTimeout parts a question with a time limit from a loop that looks for
// a key between its steps.
const patientTimeout = 5 * time.Second

// inspect asks the kernel what each thread of a process is blocked on.
func (p *Probe) inspect(process proc.Process, job []proc.Process) sight {
	if process.State == proc.Stopped {
		return sight{}
	}
	dir := dirOf(process)
	var seen sight
	var works bool // something other than input can make the process go on
	for _, thread := range dir.list("task") {
		call, told := dir.blockedIn(thread)
		if !told {
			return sight{activity: byWaitChannel(process)}
		}
		watch := p.weigh(process, call.descriptors)
		timed := call.timeout != endless
		switch {
		case watch.source != Unknown && len(call.descriptors) == 1:
			watch.works = watch.works || timed && call.timeout < patientTimeout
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
		return sight{}
	case works, len(job) > 1 && startedInBackground(process) && slices.ContainsFunc(job, worksInForeground):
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
	// works: one can bring work. master: one is a terminal's master side.
	works, master bool
}

func (p *Probe) weigh(process proc.Process, descriptors []descriptor) (w watch) {
	for _, fd := range descriptors {
		switch file := dirOf(process).link("fd/" + strconv.Itoa(fd.number)); {
		case file == p.target.TTY, file == "/dev/tty" && terminalOf(process) == p.target.TTY:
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

// byWaitChannel serves when the system call is withheld. Yama still shows the
// kernel function in which a process sleeps; a setuid program shows "0".
func byWaitChannel(process proc.Process) prompts.Activity {
	deaf := process.State != proc.Sleeping || waitsForChild(process) || sleepsIn(process, "nanosleep", "futex")
	if deaf && len(dirOf(process).list("task")) == 1 {
		return prompts.Busy
	}
	return prompts.Untold
}

func waitsForChild(process proc.Process) bool { return sleepsIn(process, "do_wait", "sigsuspend") }

func sleepsIn(process proc.Process, functions ...string) bool {
	channel := dirOf(process).read("wchan")
	return slices.ContainsFunc(functions, func(name string) bool { return strings.Contains(channel, name) })
}

// startedInBackground knows a script's "&" by its trace: a shell without job
// control makes such a child ignore the keyboard's two signals.
func startedInBackground(process proc.Process) bool {
	const keyboard = 1<<(unix.SIGINT-1) | 1<<(unix.SIGQUIT-1)
	_, rest, _ := strings.Cut(dirOf(process).read("status"), "SigIgn:\t")
	mask, _, _ := strings.Cut(rest, "\n")
	ignored, _ := strconv.ParseUint(mask, 16, 64)
	return ignored&keyboard == keyboard
}

func worksInForeground(process proc.Process) bool {
	return !startedInBackground(process) && !waitsForChild(process)
}
