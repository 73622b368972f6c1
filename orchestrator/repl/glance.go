package repl

import (
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/probe"
	"cuemux/panes/proc"
	"cuemux/prompts"
	"cuemux/prompts/agents"
	"cuemux/prompts/kinds"
)

// Glance is what a terminal's text and modes say of its shell or REPL. It is cheap
// enough for a listing, since only [Glance.Busy] asks the kernel what a process does.
type Glance struct {
	kinds    *kinds.Set
	snapshot terminal.Snapshot
	sight    kinds.Sight
	prompt   kinds.Prompt
	// cooked says that the terminal is known to be in canonical mode.
	cooked bool
}

// Glance reads a snapshot. programs holds the arguments of its foreground processes,
// and modes is nil where they cannot be read.
func (d *Driver) Glance(snapshot terminal.Snapshot, programs [][]string, modes *probe.Line) Glance {
	g := Glance{kinds: d.kinds(), snapshot: snapshot, cooked: modes != nil && !modes.Raw}
	g.sight = kinds.Sight{Screen: snapshot.Screen, Programs: programs, Activity: prompts.Untold, Raw: true, NoEcho: true, Editing: true}
	// irb leaves raw mode for a moment after each key, so a known REPL's modes do not count.
	if modes != nil && !g.kinds.RunsREPL(programs) {
		g.sight.Raw, g.sight.NoEcho, g.sight.Editing = modes.Raw, modes.NoEcho, modes.Editing
	}
	g.prompt = g.kinds.Recognise(g.sight, nil)
	if isHidden(g.prompt, snapshot) || g.prompt.Kind != nil && g.prompt.Kind.Generic() && g.cooked {
		g.prompt = kinds.Prompt{}
	}
	return g
}

// isHidden reports whether what looks like a prompt is a part of a full-screen program.
func isHidden(prompt kinds.Prompt, now terminal.Snapshot) bool {
	return now.Fullscreen && !prompt.Relayed && (prompt.Kind == nil || !prompt.Kind.Shell())
}

// Prompts reports whether a known shell or REPL shows a prompt, be it for the rest of a block.
func (g Glance) Prompts() bool {
	return g.prompt.Known() || g.prompt.Kind != nil && g.prompt.Kind.Shell() && !g.prompt.Alike
}

// WantsMore reports whether that prompt asks for the rest of a block.
func (g Glance) WantsMore() bool { return g.prompt.State == kinds.Continues }

// Draft returns what seems to be typed at the prompt. [Line.Draft] makes sure.
func (g Glance) Draft() string {
	state := g.prompt.State
	if g.snapshot.Cursor != nil { // Without it, the space that ends a prompt cannot be seen.
		state = g.prompt.Guess()
	}
	if state != kinds.Draft {
		return ""
	}
	return g.prompt.Typed(g.sight.Screen)
}

// Busy reports whether a shell or REPL is running a command, so that text would wait
// in the terminal and answer whatever that command asks next. prompted says that the
// program in the foreground is known to have shown a prompt before.
func (g Glance) Busy(prompted bool) bool {
	switch {
	case g.cooked:
		isShell := func(p proc.Process) bool { return prompts.IsInteractiveShell(proc.Args(p.PID)) }
		takesCommands := prompted || g.kinds.RunsREPL(g.sight.Programs) || slices.ContainsFunc(g.snapshot.Processes(), isShell)
		return takesCommands && g.snapshot.Activity() == prompts.Busy
	case g.prompt.State != kinds.Absent || !g.sight.Relays():
		return false
	}
	// The kernel sees through a local relay. Behind ssh, a prompt that has gone is the only sign.
	nothingToGoBy := g.snapshot.Truncated || g.sight.Before()+g.sight.Line == ""
	return (prompted || nothingToGoBy || g.sight.AfterCommand()) && g.snapshot.Activity() != prompts.Reading
}

// MayBeRedrawing reports whether a known REPL's prompt may be out of sight only for a
// moment. One that has been busy for longer than a redraw takes is running a command.
func (g Glance) MayBeRedrawing(waited time.Duration) bool {
	if g.Draft() != "" || !g.kinds.RunsREPL(g.sight.Programs) {
		return false
	}
	cursorBeforePrompt := g.snapshot.Line == "" && g.snapshot.Rest != ""
	return cursorBeforePrompt || waited < longestRedraw && g.snapshot.Activity() == prompts.Busy
}

// Output finds, among the terminal's lines, what has been printed since a mark. It
// serves a caller that did not follow the command. atPrompt says that the last line
// is a prompt, and dir is the folder that a shell's may name.
func (g Glance) Output(mark agents.Bookmark, lines []string, atPrompt bool, dir string) agents.Answer {
	answer := mark.Output(lines, atPrompt)
	if !atPrompt || g.prompt.Kind == nil || !g.prompt.Kind.Shell() {
		return answer
	}
	screen, output := g.snapshot.Screen, strings.Split(answer.Text, "\n")
	screen.Dir = dir
	for _, line := range slices.Backward(screen.Header()) {
		if len(output) == 0 || !slices.Equal(strings.Fields(output[len(output)-1]), strings.Fields(line)) {
			break
		}
		output = output[:len(output)-1]
	}
	answer.Text = strings.TrimRight(strings.Join(output, "\n"), "\n")
	return answer
}
