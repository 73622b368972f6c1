package probe

import (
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
	dir := procDir("/proc/" + strconv.Itoa(process.PID))
	var seen sight
	var otherWork bool
	for _, thread := range dir.list("task") {
		call, told := dir.blockedIn(thread)
		if !told {
			return sight{activity: byWaitChannel(dir, process)}
		}
		source, works := p.weigh(dir, process, call)
		switch {
		case source != Unknown:
			seen.source = max(seen.source, source)
			patient := len(call.descriptors) == 1 && call.timeout >= patientTimeout
			works = works || call.timeout != endless && !patient || len(call.descriptors) > 1 && hasChild(process, job)
		case call.kind == onLock: // Runtimes keep helper threads on timed locks.
			works = call.timeout != endless && thread == strconv.Itoa(process.PID)
		default:
			works = works || call.kind == onWork || call.timeout != endless
		}
		otherWork = otherWork || works
	}
	switch {
	case seen.source == Unknown:
	case otherWork, len(job) > 1 && startedInBackground(dir) && hasForegroundWork(job):
		seen.activity = prompts.Listening
	default:
		seen.activity = prompts.Reading
	}
	return seen
}

// weigh finds the job's input among a call's descriptors, and reports whether
// another of them can bring work.
func (p *Probe) weigh(dir procDir, process proc.Process, call call) (source Source, works bool) {
	for _, fd := range call.descriptors {
		switch file := dir.link("fd/" + strconv.Itoa(fd.number)); {
		case file == p.target.TTY, file == "/dev/tty":
			if inForeground(process) {
				source, works = Terminal, works || fd.standing
			}
		case file == "pipe:["+strconv.FormatUint(p.target.Pipe, 10)+"]":
			source, works = max(source, Pipe), works || fd.standing
		case strings.HasPrefix(file, "socket:"), strings.HasSuffix(file, "ptmx"), strings.HasSuffix(file, "inotify"):
			works = true
		}
	}
	return source, works
}

// byWaitChannel serves when the system call is withheld. Yama still shows the
// kernel function in which a process sleeps; a setuid program shows "0".
func byWaitChannel(dir procDir, process proc.Process) prompts.Activity {
	if len(dir.list("task")) > 1 {
		return prompts.Untold
	}
	channel := dir.read("wchan")
	for _, deaf := range []string{"nanosleep", "do_wait", "sigsuspend", "sigtimedwait", "pause", "futex"} {
		if strings.Contains(channel, deaf) {
			return prompts.Busy
		}
	}
	if process.State != proc.Sleeping {
		return prompts.Busy
	}
	return prompts.Untold
}

// startedInBackground knows a script's "&" by its trace: a shell without job
// control makes such a child ignore the keyboard's two signals.
func startedInBackground(dir procDir) bool {
	const keyboard = 1<<(unix.SIGINT-1) | 1<<(unix.SIGQUIT-1)
	_, rest, _ := strings.Cut(dir.read("status"), "SigIgn:\t")
	mask, _, _ := strings.Cut(rest, "\n")
	ignored, _ := strconv.ParseUint(mask, 16, 64)
	return ignored&keyboard == keyboard
}

// hasForegroundWork reports whether a command other than "&" ones runs.
func hasForegroundWork(job []proc.Process) bool {
	for _, process := range job {
		if !hasChild(process, job) && !startedInBackground(procDir("/proc/"+strconv.Itoa(process.PID))) {
			return true
		}
	}
	return false
}
