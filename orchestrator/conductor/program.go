package conductor

import (
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/proc"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// program is what has a tab's keyboard.
type program struct {
	runtime, resumeID string
	// profile is nil unless it is an agent.
	profile *agents.Profile
	// process is zero when nothing runs in the foreground.
	process proc.Process
	// foreground holds the arguments of each foreground process of a plain program.
	foreground [][]string
}

// kind holds the rules that differ between an agent whose profile describes its input box
// (agent.go), any other program (other.go), and such a program when it runs as a task (task.go).
type kind interface {
	// judge reads an observation's state from its screen.
	judge(o *observation, profiles agents.Profiles)
	// inFlux reports whether the tab may be ready for a text in a moment, though not now.
	inFlux(d *delivery, waited time.Duration) bool
	// objection returns why the text must not be typed unless forced, or nil.
	objection(d *delivery) error
	// typist returns the way to type the text.
	typist(d *delivery) typist
	// answers finds each turn's answer in an observation with scrollback.
	answers(o observation, turns []turn) []agents.Answer
	// finished reports whether a tab that has been still for a while has answered.
	finished(p progress) bool
}

func (o observation) kind() kind {
	if o.profile.HasBox() {
		return agentKind{o.profile}
	} else if o.runnerDecides() {
		return taskKind{}
	}
	return otherKind{}
}

// identify finds the program in a terminal's foreground. It goes by arguments, since an agent's
// process name is often just "node". The outermost agent wins: those below it are its helpers.
func identify(s terminal.Snapshot, profiles agents.Profiles) program {
	front := s.Foreground()
	found := program{runtime: api.RuntimeUnknown}
	var foreground [][]string
	for i, p := range front {
		args := proc.Args(p.PID)
		foreground = append(foreground, args)
		if profile := profiles.Identify(args); profile != nil {
			return program{runtime: profile.Name, resumeID: profile.ResumeID(args), profile: profile, process: p}
		}
		startedByGit := i > 0 && strings.HasPrefix(front[i-1].Name, "git")
		switch {
		case prompts.IsInteractiveShell(args):
			found = program{runtime: api.RuntimeShell, process: p}
		case prompts.IsRemote(p.Name) && !startedByGit:
			found = program{runtime: api.RuntimeSSH, process: p}
		case i == 0 || p.TTY != found.process.TTY:
			found = program{runtime: api.RuntimeUnknown, process: p}
		}
	}
	found.foreground = foreground
	return found
}
