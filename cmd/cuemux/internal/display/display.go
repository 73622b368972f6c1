// Package display formats what the command line and the dashboard both show.
// It uses the terminal's own sixteen colours, which suit any theme.
package display

import (
	"fmt"
	"image/color"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"cuemux/orchestrator/api"
	"cuemux/panes/tmux"
	"cuemux/prompts"
	"cuemux/prompts/agents"
	"cuemux/store"
)

// Style is a way to draw text.
type Style struct {
	colour      color.Color
	bold, faint bool
}

// The styles.
var (
	Plain   = Style{}
	Bold    = Style{bold: true}
	Faint   = Style{faint: true}
	Good    = Style{colour: ansi.Green}
	Bad     = Style{colour: ansi.Red}
	Warning = Style{colour: ansi.Yellow}
	Urgent  = Style{colour: ansi.Yellow, bold: true}
	Busy    = Style{colour: ansi.Blue}
	Calm    = Style{colour: ansi.Cyan}
	Accent  = Style{colour: ansi.Magenta, bold: true}
)

// On returns the text in this style.
func (s Style) On(text string) string {
	if text == "" {
		return ""
	}
	var style ansi.Style
	if s.bold {
		style = style.Bold()
	}
	if s.faint {
		style = style.Faint()
	}
	if s.colour != nil {
		style = style.ForegroundColor(s.colour)
	}
	return style.Styled(text)
}

// Colourless reports whether the person has asked for no colour.
func Colourless() bool { return os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" }

// Fit cuts or pads text, which may be styled, to so many columns.
func Fit(text string, width int) string {
	text = ansi.Truncate(text, max(0, width), "…")
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

// Text makes users' text safe to show.
func Text(text string) string { return prompts.Printable(text, 400) }

// Folder returns a path that is safe to show, with ~ for the home folder.
func Folder(path string) string { return prompts.Folder(path, os.Getenv("HOME")) }

// Ago formats a past time coarsely, so that it seldom changes.
func Ago(then time.Time) string {
	switch d := time.Since(then); {
	case then.IsZero():
		return ""
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%dm ago", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh ago", d/time.Hour)
	default:
		return fmt.Sprintf("%dd ago", d/(24*time.Hour))
	}
}

// State is the state of a task or tab, as a symbol and a word.
type State struct {
	Mark, Word string
	Style      Style
}

func (s State) String() string { return s.Style.On(s.Mark + " " + s.Word) }

// NeedsPerson reports whether it waits for the answer to a question.
func (s State) NeedsPerson() bool { return s.Style == Urgent }

// OfTask returns a task's state, with the mark that its window has.
func OfTask(task api.Summary) State {
	switch {
	case task.Waiting.IsQuestion():
		return State{tmux.WaitingMark, string(task.Waiting), Urgent}
	case task.Waiting != prompts.Working:
		return State{tmux.WaitingMark, string(task.Waiting), Calm}
	case task.Result == nil:
		return State{tmux.RunningMark, "running", Busy}
	case task.Live:
		return State{tmux.RunningMark, "children", Busy}
	case task.State == store.TimedOut:
		return State{tmux.FailedMark, "timed out", Warning}
	case task.State == store.Killed:
		return State{tmux.FailedMark, "killed", Warning}
	case task.State == store.Failed:
		return State{tmux.FailedMark, "error", Bad}
	case task.Result.ExitCode != 0:
		return State{tmux.FailedMark, fmt.Sprint("exit ", task.Result.ExitCode), Bad}
	}
	return State{tmux.PassedMark, "passed", Good}
}

// OfTab returns a tab's state.
func OfTab(state agents.State) State {
	switch word := string(state); state {
	case agents.Blocked:
		return State{tmux.WaitingMark, word, Urgent}
	case agents.Working:
		return State{tmux.RunningMark, word, Busy}
	case agents.Idle, agents.Draft:
		return State{"○", word, Calm}
	case agents.Exited, api.Lost:
		return State{tmux.FailedMark, word, Warning}
	default:
		return State{"·", word, Faint}
	}
}
