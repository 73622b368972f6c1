package runner

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"cuemux/panes/tmux"
	"cuemux/prompts"
	"cuemux/store"
)

// What the runner itself shows in a pane. All of it is called with mu held, and
// users' text goes through prompts.Printable.

const (
	plain, bold, dim   = "\x1b[0m", "\x1b[1m", "\x1b[2m"
	red, green, yellow = "\x1b[31m", "\x1b[32m", "\x1b[33m"
	// clearAll clears the screen and the history.
	clearAll = "\x1b[r\x1b[H\x1b[2J\x1b[3J"
	// resetModes undoes what a killed program may have left switched on.
	resetModes = plain + "\x1b(B\x1b[?1;1000;1002;1003;1006;2004l\x1b[?7;25h\x1b[4l\x1b>"
	nameLength = 18
)

func (t *task) say(text string) {
	for _, v := range t.viewers {
		v.say(text)
	}
}

// announce opens the pane with the command.
func (t *task) announce() {
	if t.pane != nil {
		if !slices.Contains(t.viewers, t.pane.viewer) { // It is there after an approval.
			t.viewers = append(t.viewers, t.pane.viewer)
		}
		margin := ""
		if tmux.ScrollsDeadPanes() {
			margin = "\r\n"
		}
		t.say(clearAll + margin + t.header())
		t.label()
	}
}

func (t *task) header() string {
	if t.approval.pending() {
		return t.approval.banner()
	}
	const mostLines = 6
	var text strings.Builder
	lines := strings.SplitN(strings.TrimSpace(t.spec.Shown), "\n", mostLines+1)
	for i, line := range lines {
		if i == mostLines {
			line = "…"
		}
		text.WriteString(bold + []string{"$ ", "  "}[min(i, 1)] + prompts.Printable(line, 400) + plain + "\r\n")
	}
	record := t.spec.Record
	facts := prompts.Folder(record.Dir, os.Getenv("HOME")) + " · task " + record.ID
	if record.Description != "" {
		facts = record.Description + " · " + facts
	}
	return text.String() + dim + "  " + prompts.Printable(facts, 400) + plain + "\r\n\r\n"
}

// label names the window and titles the pane by escape codes, which cost no
// tmux call and are never read as a tmux command.
func (t *task) label() {
	if t.pane == nil {
		return
	}
	mark := tmux.RunningMark
	switch {
	case t.result != nil:
		mark, _, _ = verdict(*t.result)
	case t.watch.waiting != prompts.Working:
		mark = tmux.WaitingMark
	}
	// The status line would read "#[" as a style.
	name := strings.ReplaceAll(prompts.Printable(t.spec.Shown, nameLength), "#[", "# [")
	title := tmux.TaskTitle(t.spec.Record.ID, !t.live, t.watch.waiting.IsQuestion(), t.input.takenOver && (t.live || !t.input.onlyAnswers))
	t.pane.viewer.say("\x1bk" + mark + " " + name + "\x1b\\\x1b]2;" + title + "\x1b\\")
}

func verdict(result store.Result) (mark, colour, words string) {
	switch {
	case result.State == store.TimedOut:
		return tmux.FailedMark, yellow, "timed out"
	case result.State == store.Killed:
		return tmux.FailedMark, yellow, "killed"
	case result.State == store.Failed:
		return tmux.FailedMark, red, "not started: " + prompts.Printable(result.Reason, 400)
	case result.ExitCode != 0:
		return tmux.FailedMark, red, strings.TrimSpace(fmt.Sprintf("exit %d %s", result.ExitCode, result.Signal))
	}
	return tmux.PassedMark, green, "exit 0"
}

// Farewell returns what takes a terminal from a program's display to the start
// of a line, with the usual modes.
func Farewell(display prompts.Display) (text string) {
	if display.AltScreen {
		text = "\x1b[?1049l"
	}
	if display.Tail != "" && !strings.HasSuffix(display.Tail, "\n") {
		text += "\r\n"
	}
	return text + resetModes
}

// showEnd shows the task's status below its output.
func (t *task) showEnd() {
	mark, colour, words := verdict(*t.result)
	took := t.result.Took(t.spec.Record)
	text := Farewell(t.cleaner.Display()) + "\r\n" + colour + bold + mark + " " + words + plain + dim + " · " + prompts.Duration(took)
	if t.live {
		text += " · still running: " + strings.Join(t.children, ", ")
	}
	t.say(text + plain + "\r\n")
	t.label()
}
