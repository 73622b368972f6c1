package repl

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"cuemux/orchestrator/api"
	"cuemux/prompts"
	"cuemux/prompts/mask"
)

const lostStart = "the start of the output has left the pane's history"

// Result is a command and what came of it.
type Result struct {
	Status          api.REPLStatus
	Command, Output string
	// OmittedLines counts the lines cut from the start of Output, and
	// OmittedChars the characters cut from its first line.
	OmittedLines, OmittedChars int
	Debugger, Exited           bool
	// ExitCode is a shell command's, where the shell tells it.
	ExitCode *int
	// Kind is set when the command led to another kind of REPL.
	Kind string
	// Asks is what a waiting command wants.
	Asks prompts.Waiting
	// Unsent is the part of the command that was not typed.
	Unsent string
	// UnsentLines counts its lines when Unsent is too long to give whole.
	UnsentLines int
	// Stopped says that an error ended the text early. The prompt is back, but the caller is told of a failure.
	Stopped bool
	// Reason says what a caller should know or do next.
	Reason string
	// Warning is the part of Reason that holds whichever tool ran the command.
	Warning string
	// Taken says that the terminal has responded to the last Return.
	Taken bool
	// More is the prompt that asks for the rest of an incomplete text.
	More string
}

// AtSamePrompt reports whether the REPL that got the command prompts again.
func (r Result) AtSamePrompt() bool {
	return r.Status == api.OK && r.Kind == "" && !r.Exited || r.More != ""
}

// LostStart reports whether the output lacks its start.
func (r Result) LostStart() bool { return r.OmittedLines > 0 || strings.Contains(r.Reason, lostStart) }

func (r *Result) addWarning(text string) {
	r.Warning = strings.Trim(r.Warning+"; "+text, "; ")
	r.addReason(text)
}

func (r *Result) addReason(text string) { r.Reason = strings.Trim(r.Reason+"; "+text, "; ") }

// masked hides the secrets in the texts that may be cut. It comes before any cut, since a part of
// a secret is not recognised.
func (r Result) masked(masker *mask.Masker) Result {
	r.Output = masker.String(r.Output)
	for _, echo := range []*string{&r.Command, &r.Unsent} {
		if len(*echo) > longestEcho {
			*echo = masker.String(*echo)
		}
	}
	return r
}

// bounded keeps the last lines of the output. Very long ones count as several.
func (r Result) bounded(lines int) Result { return r.within(lines, roomFor(lines)) }

// roomFor returns how many bytes so many lines may take.
func roomFor(lines int) int {
	const perLine, least, usualLines = 200, 30000, 200
	if lines <= usualLines {
		return least
	}
	return perLine * min(lines, 1<<20)
}

func (r Result) within(lines, room int) Result {
	from := len(r.Output)
	for ; lines > 0 && from > 0; lines-- {
		start := strings.LastIndexByte(r.Output[:from-1], '\n') + 1
		if len(r.Output)-start > room && from < len(r.Output) {
			break
		}
		from = start
	}
	if from > 0 {
		r.OmittedLines, r.OmittedChars = r.OmittedLines+strings.Count(r.Output[:from], "\n"), 0
	}
	cut := max(from, len(r.Output)-room)
	for cut < len(r.Output) && !utf8.RuneStart(r.Output[cut]) {
		cut++
	}
	r.OmittedChars += utf8.RuneCountInString(r.Output[from:cut])
	r.Output = strings.Clone(r.Output[cut:])
	if len(r.Unsent) > longestEcho && r.UnsentLines == 0 {
		r.UnsentLines = strings.Count(r.Unsent, "\n") + 1
	}
	r.Command, r.Unsent = shortened(r.Command), shortened(r.Unsent)
	return r
}

// longestEcho bounds the caller's own text in a reply.
const longestEcho = 10000

// shortened keeps the start of a text that is too long to repeat.
func shortened(text string) string {
	const kept = 1000
	if len(text) <= longestEcho {
		return text
	}
	return fmt.Sprintf("%s… [%d more bytes]", strings.ToValidUTF8(text[:kept], ""), len(text)-kept)
}

// Executed returns the result as a caller gets it.
func (r Result) Executed() api.Executed {
	if r.Status == "" {
		return api.Executed{Reason: r.Reason}
	}
	if r.Stopped {
		r.Status = api.Failed
	}
	return api.Executed{
		Status: r.Status, LastCommand: &r.Command, Output: &r.Output, OmittedLines: r.OmittedLines, OmittedChars: r.OmittedChars,
		Debugger: r.Debugger, Exited: r.Exited, Kind: r.Kind, Waiting: r.Asks, Unsent: r.Unsent, UnsentLines: r.UnsentLines,
		ExitCode: r.ExitCode, Reason: r.Reason,
	}
}
